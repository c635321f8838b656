from pathlib import Path
from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_json, print_table, progress_bar, say


@click.command()
@click.argument("source", metavar="MODEL|SURVEY")
@click.argument("labelled", required=False)
@options.json_option
@options.report_option
@options.method_options
@options.seed_option
@options.reading_options
def evaluate(
    source: str,
    labelled: str | None,
    as_json: bool,
    report: str | None,
    method: str,
    settings: dict[str, Any],
    seed: int,
    **reading: Any,
) -> None:
    """Score a model, or cross-validate a survey.

    Given a survey or a model alone, it locates each visit with a model fitted without that visit;
    only then do --method and --seed count.

    \b
    Examples:
      wayfix evaluate site.wayfix labelled.csv --report accuracy.html
      wayfix evaluate survey.csv
    """
    from wayfix.core.visits import copied_share
    from wayfix.model.file import is_model_file
    from wayfix.reports.tables import evaluation_tables

    options.refuse_overwriting(report, filter(None, [source, labelled]))
    if labelled:
        scored, truth = wayfix.load(source), wayfix.read(labelled, **reading)
        evaluation = wayfix.evaluate(scored, truth)
        if copied_share(truth, scored.survey) > 0.5:
            say(
                "Most of these scans are in the model's survey, so the figures are too good. "
                "Give the model alone to cross-validate it."
            )
        subtitle = f"{Path(source).name}, scored on {Path(labelled).name}"
    else:
        model = wayfix.load(source) if is_model_file(source) else None
        survey = model.survey if model else wayfix.read(source, **reading)
        fitting: dict[str, Any] = {"method": method, "settings": settings}
        if model:
            fitting = {"method": model.method, "settings": model.settings, "ignore": model.ignored}
        with progress_bar("Cross-validating") as progress:
            evaluation = wayfix.cross_validate(survey, seed=seed, progress=progress, **fitting)
        subtitle = f"{Path(source).name}, cross-validated by visit"
    if report:
        from wayfix.reports.accuracy import write_report

        write_report(evaluation, report, subtitle)
        say(f"Wrote {report}.")
    if as_json:
        print_json(evaluation.to_dict())
    else:
        for table in evaluation_tables(evaluation):
            print_table(table)
