from __future__ import annotations

import json
import math
import time
from contextlib import suppress
from functools import partial
from typing import Any

import click

from wayfix.cli import options
from wayfix.cli.terminal import local_time, place_in_words, say
from wayfix.core.names import printable

KEPT_STATUS = 75  # EX_TEMPFAIL, as a mail program that has queued a message exits.
MAX_EVERY_S = 86_400


def _position(ctx: click.Context, param: click.Parameter, text: str | None) -> dict[str, float]:
    if text is None:
        return {}
    with suppress(ValueError):
        x, y = map(float, text.split(","))
        if math.isfinite(x + y):
            return {"x": x, "y": y}
    raise click.BadParameter("write two numbers in metres, such as 12.5,3.")


def _name(ctx: click.Context, param: click.Parameter, text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise click.BadParameter("it is empty.")
    return text and text.strip()


@click.command()
@click.option(
    "--from", "source", metavar="FILE", help="Read a scanner's saved output; - is standard input."
)
@options.json_option
@click.option("--send", "url", metavar="URL", help="Send it to a server, and print the fix.")
@click.option("--token", envvar="WAYFIX_TOKEN", metavar="TOKEN", help="Or set WAYFIX_TOKEN.")
@click.option("--device", metavar="NAME", callback=_name, help="Unless the token names one.")
@click.option("--every", "every_s", type=float, metavar="SECONDS", help="Keep sending.")
@click.option("--room", metavar="ROOM", callback=_name, help="Send a survey scan of this room.")
@click.option("--at", metavar="X,Y", callback=_position, help="Send a survey scan of this spot.")
@click.option("--floor", metavar="FLOOR", callback=_name, help="The floor of a survey scan.")
@click.option("--building", metavar="NAME", callback=_name, help="The building of a survey scan.")
def scan(
    source: str | None,
    as_json: bool,
    url: str | None,
    token: str | None,
    device: str | None,
    every_s: float | None,
    at: dict[str, float],
    **names: str | None,
) -> None:
    """Show what this computer's radio hears, or send it to a server.

    Scans that cannot be sent are kept, and go with the next one that can.

    \b
    Examples:
      wayfix scan
      sudo iw dev wlan0 scan | wayfix scan --from - --json
      wayfix scan --send https://wayfix.example/v1/sites/home --every 5
      wayfix scan --send udp://127.0.0.1:8071/home --room kitchen
    """
    labels = at | {label: name for label, name in names.items() if name}
    if url is None:
        if labels or device or every_s is not None:
            raise click.UsageError("A device, an interval or a place needs --send URL.")
        return _show(source, as_json)
    if not token:
        raise click.UsageError("Set WAYFIX_TOKEN or --token. `wayfix token create` makes one.")
    if labels and not (at or "room" in labels):
        raise click.UsageError("A survey scan needs --room or --at.")
    if every_s is not None and not 0 < every_s <= MAX_EVERY_S:
        raise click.UsageError(f"--every takes seconds above 0, up to {MAX_EVERY_S:,}.")
    if every_s and source == "-":
        raise click.UsageError("Standard input sets its own pace. Leave --every out.")

    from wayfix.client.courier import Courier
    from wayfix.client.destination import Destination
    from wayfix.presence.sources import for_ever, heard_in

    courier = Courier(Destination.parse(url), token, device, partial(_print_answer, as_json))
    sources = [source] if source else []
    with suppress(KeyboardInterrupt):
        for wifi, time_s in for_ever(sources, every_s=every_s) if every_s else heard_in(sources):
            if labels and not wifi:
                say("A scan that heard nothing is left out of the survey.")
            else:  # Saved lines without a time are given times that run ahead of the clock.
                courier.send(wifi, min(time_s, time.time()), labels)
    if courier.n_waiting:
        say(f"Scans waiting in {courier.path}: {courier.n_waiting:,}.")
    raise SystemExit(1 if courier.n_rejected else KEPT_STATUS if courier.is_offline else 0)


def _show(source: str | None, as_json: bool) -> None:
    from wayfix.presence.sources import saved_readings
    from wayfix.radio import scanners

    for found in (each for each, _ in saved_readings([source])) if source else [scanners.scan()]:
        readings = sorted(found, key=lambda reading: -reading.rss_dbm)
        if as_json:
            wifi = {r.bssid: r.rss_dbm for r in readings}
            ages_s = {r.bssid: r.age_s for r in readings if r.age_s is not None}
            click.echo(json.dumps({"wifi": wifi} | ({"age_s": ages_s} if ages_s else {})))
        else:
            for reading in readings:
                age = "" if reading.age_s is None else f"  {reading.age_s:5.1f} s old"
                click.echo(printable(f"{reading.bssid}  {reading.rss_dbm:6.1f} dBm{age}"))


def _print_answer(as_json: bool, scan: dict[str, Any], answer: dict[str, Any]) -> None:
    taken = local_time(scan["time"])
    if as_json:
        return click.echo(json.dumps({"time": taken} | answer))
    if "stored" in answer:
        words = [f"stored, {place_in_words(scan)}"]
    else:
        words = [place_in_words(answer) if answer["known"] else "unknown", answer.get("note", "")]
    click.echo(printable("  ".join(filter(None, [taken, *words]))))
