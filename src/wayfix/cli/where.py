from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

import click

from wayfix.cli import options
from wayfix.core.names import printable

if TYPE_CHECKING:
    from wayfix.core.fixes import Fix


@click.command()
@click.option("--watch", is_flag=True, help="Keep scanning, and print each change of room.")
@click.option("--json", "as_json", is_flag=True, help="Print each answer as one line of JSON.")
@options.from_option
@options.home_option
def where(watch: bool, as_json: bool, sources: tuple[str, ...], model: str | None) -> None:
    """Tell which room this computer is in.

    Prints the room, or "unknown". While watching, it also keeps the model up to date.

    \b
    Examples:
      wayfix where
      wayfix where --watch --json
    """
    from wayfix.presence.home import Home
    from wayfix.presence.sources import listen, saved
    from wayfix.presence.watching import Watch, live
    from wayfix.tracking.track import Track

    home = Home(model)
    if watch:
        watcher = Watch(home)
        with suppress(KeyboardInterrupt):
            for time_s, fix in watcher.changes(saved(sources) if sources else live()):
                _print(fix, time_s, as_json)
        watcher.adapt()
    else:
        fitted, track = home.model(), Track()
        for heard in saved(sources) if sources else [listen()]:
            track = fitted.track(track, *heard)
        _print(track.fix, heard.time_s, as_json)


def _print(fix: Fix, time_s: float, as_json: bool) -> None:
    if as_json:
        time = datetime.fromtimestamp(time_s).astimezone().isoformat(timespec="seconds")
        click.echo(json.dumps({"time": time, **fix._asdict()}))
    elif fix.known and not fix.room:
        labels = [
            fix.building,
            fix.floor and f"floor {fix.floor}",
            fix.x is not None and f"x {fix.x:.1f} m, y {fix.y:.1f} m",
        ]
        click.echo(printable(", ".join(label for label in labels if label)))
    else:
        click.echo(printable(fix.room or "unknown"))
