from pathlib import Path
from typing import Any

import click

import wayfix
from wayfix.cli import options
from wayfix.cli.terminal import print_json, print_table, progress_bar, say


@click.command()
@click.argument("data")
@options.report_option
@options.json_option
@click.option(
    "--period",
    metavar="UNIT",
    help="Cut a table by day, week, month or year. By default, the shortest that fits.",
)
@click.option(
    "--rooms-only", is_flag=True, help="Name the spots, and score names in place of metres."
)
@options.method_options
@options.seed_option
@options.reading_options
def replay(
    data: str,
    report: str | None,
    as_json: bool,
    period: str | None,
    rooms_only: bool,
    method: str,
    settings: dict[str, Any],
    seed: int,
    **reading: Any,
) -> None:
    """Show how accuracy holds up over time.

    Fits on the first period. In each later one it adapts on scans whose labels are hidden, and
    scores others. DATA is uji-library, uminho, or any labelled table with times.

    \b
    Examples:
      wayfix replay uminho.zip --report replay.html
      wayfix replay walks.csv --period month
    """
    from wayfix.reports.tables import replay_table

    options.refuse_overwriting(report, [data])
    history = wayfix.read_history(data, period, **reading)
    with progress_bar("Replaying") as progress:
        result = wayfix.replay(
            history.rooms_only() if rooms_only else history,
            method=method,
            settings=settings,
            seed=seed,
            progress=progress,
        )
    if report:
        from wayfix.reports.timeline import write_report

        write_report(result, report, Path(data).name)
        say(f"Wrote {report}.")
    if as_json:
        print_json(result.to_dict())
    else:
        print_table(replay_table(result))
    if history.credit:
        say(f"Data: {history.credit}")
