from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import progress_bar, say

FORMATS = ("csv", "csv.gz", "tsv", "xlsx", "parquet", "jsonl", "jsonl.gz", "geojson")


@click.command()
@click.argument("model")
@click.argument("sources", metavar="SCANS...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="FIXES",
    default="-",
    help="A .csv, .tsv, .xlsx, .parquet or .jsonl file; .geojson, with --pin; or a folder.",
)
@click.option(
    "--format",
    "extension",
    type=click.Choice(FORMATS),
    metavar="NAME",
    help=f"Of the files in a folder: {', '.join(FORMATS)}. The first is the default.",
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
@options.cluster_option
@options.reading_options
def locate(
    model: str,
    sources: tuple[str, ...],
    output: str,
    extension: str | None,
    pins: tuple[str, ...],
    track: bool,
    smooth: bool,
    cluster: str | None,
    **reading: Any,
) -> None:
    """Tell where each scan was taken.

    Writes x, y, floor, building, room, radius and known for each scan, as CSV on standard output
    unless -o is given. SCANS may be - for standard input. Several files get a table each, in the
    folder that -o names.

    A file of any size is read in blocks. It waits on temporary disk, in the folder that TMPDIR
    names.

    \b
    Examples:
      wayfix locate site.wayfix today.csv -o fixes.csv
      wayfix locate site.wayfix logs/*.parquet -o fixes/
    """
    from wayfix.cli import locating
    from wayfix.core.parallel import spread
    from wayfix.formats import geojson, table_format

    is_folder = locating.is_folder(output, sources)
    if extension and not is_folder:
        raise click.UsageError("--format is for a folder. A file's format follows from its name.")
    if not is_folder:
        options.OutputPath(allow_dash=True).convert(output, None, None)
    jobs = locating.in_folder(sources, output, extension or FORMATS[0]) if is_folder else []
    jobs = jobs or [locating.Job(sources[0], output)]
    pin = geojson.read_pin(pins) if geojson.is_geojson(jobs[0].output) else None
    if not pin:
        table_format(jobs[0].output)
        if pins:
            raise click.UsageError("--pin is for an output whose name ends in .geojson.")
    locating.refuse_overwriting(jobs, [model, *pins])
    if cluster:
        model, jobs = locating.for_workers(model, jobs)
    work = locating.Locating(model, reading, pin, track, smooth)
    is_long = locating.is_long(jobs)
    with wayfix.cluster(cluster), progress_bar("Locating", is_long=is_long) as progress:
        outcomes = spread(work, jobs, progress, threads=False)
    n_scans = sum(outcome.n_scans for outcome in outcomes)
    n_unknown = sum(outcome.n_unknown for outcome in outcomes)
    faults = [outcome.fault for outcome in outcomes if outcome.fault]
    if is_folder:
        say(f"Wrote {n_scans:,} fixes to {len(jobs) - len(faults):,} of {len(jobs):,} files.")
    if n_unknown:
        say(f"{n_unknown:,} of {n_scans:,} scans are unknown: they do not sound like this site.")
    for fault in faults[:-1]:
        say(f"Error: {fault}")
    if faults:
        raise wayfix.InputError(faults[-1])
