from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import progress_bar, say


@click.command()
@click.argument("surveys", metavar="SURVEY...", nargs=-1, required=True)
@options.output_option("MODEL", "The model file to write.")
@options.method_options
@options.seed_option
@options.ignore_option
@options.cluster_option
@options.reading_options
def fit(
    surveys: tuple[str, ...],
    output: str,
    method: str,
    settings: dict[str, Any],
    seed: int,
    ignore: tuple[str, ...],
    cluster: str | None,
    **reading: Any,
) -> None:
    """Build a model from a survey.

    A survey is a table of scans that have x and y in metres, a room, or both.

    \b
    Examples:
      wayfix fit survey.csv -o site.wayfix
      wayfix fit ujiindoorloc.zip:train -o uji.wayfix
    """
    options.refuse_overwriting(output, surveys)
    with wayfix.cluster(cluster):  # First, so that a wrong address is told before a long read.
        survey = wayfix.read(surveys, **reading)
        with progress_bar("Fitting") as progress:
            model = wayfix.fit(
                survey,
                method=method,
                settings=settings,
                seed=seed,
                ignore=ignore,
                progress=progress,
            )
    model.save(output)
    n_scans, n_aps = model.n_survey_scans, len(model.ap_ids)
    say(f"Wrote {output}, from {n_scans:,} scans of {n_aps:,} access points.")
