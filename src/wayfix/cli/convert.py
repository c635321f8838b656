from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import say


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.output_option(
    "TABLE",
    "A .csv, .tsv, .xlsx, .parquet or .jsonl file, or - for standard output.",
    allow_dash=True,
)
@click.option("--long", is_flag=True, help="A row per reading, not a row per scan.")
@options.reading_options
def convert(inputs: tuple[str, ...], output: str, long: bool, **reading: Any) -> None:
    """Write any readable input as one scan table.

    \b
    Examples:
      wayfix convert monday.xlsx tuesday.csv -o survey.parquet
      wayfix convert uji-library.zip:01/trn -o month-1.csv
    """
    from wayfix.formats import table_format, write_scans

    table_format(output)
    options.refuse_overwriting(output, inputs)
    scans = wayfix.read(inputs, **reading)
    write_scans(scans, output, long=long)
    say(f"Wrote {len(scans):,} scans of {len(scans.ap_ids):,} access points.")
