from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_json, progress_bar, say


@click.command()
@click.argument("model")
@click.argument("scans", metavar="SCANS...", nargs=-1)
@options.output_option("NEW", "The model file to write; may be MODEL.")
@options.json_option
@options.ignore_option
@click.option(
    "--unignore", metavar="AP", multiple=True, help="Take this access point off the ignore list."
)
@options.cluster_option
@options.reading_options
def adapt(
    model: str,
    scans: tuple[str, ...],
    output: str,
    as_json: bool,
    ignore: tuple[str, ...],
    unignore: tuple[str, ...],
    cluster: str | None,
    **reading: Any,
) -> None:
    """Update a model from ordinary scans, and say what changed.

    The scans need no labels; device and time help. Any that do have a position or a room join the
    survey.

    \b
    Examples:
      wayfix adapt site.wayfix last-month.csv -o new.wayfix
      wayfix adapt site.wayfix --ignore 02:00:00:00:00:07 -o new.wayfix
    """
    if not (scans or ignore or unignore):
        raise click.UsageError("Give SCANS, or --ignore or --unignore.")
    options.refuse_overwriting(output, scans)
    with wayfix.cluster(cluster):
        old, recent = wayfix.load(model), wayfix.read(scans, **reading) if scans else None
        with progress_bar("Adapting") as progress:
            new = old.adapt(recent, ignore=ignore, unignore=unignore, progress=progress)
    new.save(output)
    if as_json:
        print_json(new.changes.to_dict() | {"ignored": new.ignored})
    else:
        click.echo(str(new.changes))
    say(f"Wrote {output}." + f" It ignores {', '.join(new.ignored)}." * bool(new.ignored))
