from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import say


@click.command()
@click.argument("model")
@click.argument("scans")
@click.option(
    "-o",
    "--output",
    type=options.OutputPath(),
    metavar="FIXES",
    default="-",
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.",
)
@options.reading_options
def locate(model: str, scans: str, output: str, **reading: Any) -> None:
    """Tell where each scan was taken.

    Writes x, y, floor, building, room, radius and known for each scan, as CSV on standard output
    unless -o is given. SCANS may be - for standard input.

    \b
    Example:
      wayfix locate site.wayfix today.csv -o fixes.csv
    """
    from wayfix.formats import table_format, write_fixes

    table_format(output)
    options.refuse_overwriting(output, [model, scans])
    fixes = wayfix.load(model).locate(wayfix.read(scans, **reading))
    write_fixes(fixes, output)
    if n_unknown := len(fixes) - fixes.known.sum():
        say(f"{n_unknown:,} of {len(fixes):,} scans are unknown: they do not sound like this site.")
