from importlib import import_module
from pathlib import Path

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_table, progress_bar, say


@click.command()
@click.argument("name", metavar="NAME", type=click.Choice(["ada-lt", "hettl", "pca"]))
@click.argument("data")
@options.report_option
@click.option(
    "--csv",
    "folder",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="FOLDER",
    help="Also write each table there as CSV.",
)
@options.seed_option
@options.cluster_option
def study(
    name: str, data: str, report: str | None, folder: Path | None, seed: int, cluster: str | None
) -> None:
    """Rerun a paper's experiments.

    Prints its tables, with the published figures beside the measured ones. It takes minutes.

    \b
    NAME    DATA
    ada-lt  uji-library
    hettl   uji-library, uminho, or a table with positions and times
    pca     any data set, or a table with positions

    \b
    Examples:
      wayfix study ada-lt uji-library.zip --report ada-lt.html --csv ada-lt
      wayfix study pca tampere.zip
    """
    from wayfix.core.parallel import one_thread_per_product

    options.refuse_overwriting(report, [data])
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    run = import_module(f"wayfix.studies.{name.replace('-', '_')}").run
    with wayfix.cluster(cluster), progress_bar("Studying") as progress, one_thread_per_product():
        result = run(data, seed, progress)
    for table in result.tables:
        print_table(table)
    say(result.subtitle)
    if folder:
        result.write_tables(folder)
        say(f"Wrote {len(result.tables)} tables in {folder}.")
    if report:
        result.write_report(report)
        say(f"Wrote {report}.")
