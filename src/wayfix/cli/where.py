from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from wayfix.cli import options
from wayfix.cli.terminal import local_time, place_in_words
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
    from wayfix.presence.sources import INTERVAL_S, for_ever, heard_in, saved
    from wayfix.presence.watching import Watch
    from wayfix.tracking.track import Track

    home = Home(model)
    if watch:
        watcher = Watch(home)
        scans = saved(sources) if sources else for_ever([], pause_s=INTERVAL_S)
        with suppress(KeyboardInterrupt):
            for time_s, fix in watcher.changes(scans):
                _print(fix, time_s, as_json)
        watcher.adapt()
    else:
        fitted, track = home.model(), Track()
        for heard in heard_in(sources):
            track = fitted.track(track, *heard)
        _print(track.fix, heard.time_s, as_json)


def _print(fix: Fix, time_s: float, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"time": local_time(time_s), **fix._asdict()}))
    else:
        place = place_in_words(fix._asdict() | {"radius": None})
        click.echo(printable(fix.room or place or "unknown"))
