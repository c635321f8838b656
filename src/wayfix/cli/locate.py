from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import progress_bar, say

MANY_SCANS = 20_000  # Fewer take less time than drawing a progress bar.


@click.command()
@click.argument("model")
@click.argument("scans")
@click.option(
    "-o",
    "--output",
    type=options.OutputPath(allow_dash=True),
    metavar="FIXES",
    default="-",
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file; or .geojson, with --pin.",
)
@click.option(
    "--pin",
    "pins",
    metavar="X,Y,LAT,LON",
    multiple=True,
    help="A point of the site on the Earth; give two. Or a JSON file of a server's site.",
)
@click.option("--track", is_flag=True, help="Steady each fix by its device's earlier scans.")
@click.option("--smooth", is_flag=True, help="The same, by its later scans too.")
@options.reading_options
def locate(
    model: str,
    scans: str,
    output: str,
    pins: tuple[str, ...],
    track: bool,
    smooth: bool,
    **reading: Any,
) -> None:
    """Tell where each scan was taken.

    Writes x, y, floor, building, room, radius and known for each scan, as CSV on standard output
    unless -o is given. SCANS may be - for standard input.

    \b
    Example:
      wayfix locate site.wayfix today.csv -o fixes.csv
    """
    import numpy as np

    from wayfix.formats import geojson, table_format, write_fixes

    pin = geojson.read_pin(pins) if geojson.is_geojson(output) else None
    if not pin:
        table_format(output)
        if pins:
            raise click.UsageError("--pin is for an output whose name ends in .geojson.")
    options.refuse_overwriting(output, [model, scans, *pins])
    fitted = wayfix.load(model)
    if pin and np.isnan(fitted.survey.xy_m).all():
        raise click.ClickException(f"{model} knows rooms but no positions. Write a table instead.")
    batch = wayfix.read(scans, **reading)
    with progress_bar("Locating", is_long=len(batch) > MANY_SCANS) as progress:
        fixes = fitted.locate(batch, track=track, smooth=smooth, progress=progress)
    if pin:
        geojson.write_geojson(fixes, pin, output)
    else:
        write_fixes(fixes, output)
    if n_unknown := len(fixes) - fixes.known.sum():
        say(f"{n_unknown:,} of {len(fixes):,} scans are unknown: they do not sound like this site.")
