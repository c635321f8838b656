"""Where `learn`, `where` and `scan --send` get their scans: the radio, or saved output."""

import math
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from wayfix.core.scans import Scans
from wayfix.formats.files import STANDARD_STREAM, read_pieces
from wayfix.formats.reading import read_table
from wayfix.radio.output import MAX_OUTPUT_BYTES, parse
from wayfix.radio.readings import NoNetworksError, NoRadioError, Reading, levels
from wayfix.tracking.batch import ASSUMED_INTERVAL_S

INTERVAL_S = 2.0


class Heard(NamedTuple):
    wifi: dict[str, float]
    time_s: float


def listen() -> Heard:
    from wayfix.radio.scanners import scan

    return Heard(levels(scan()), time.time())


def heard_in(sources: Sequence[str]) -> Iterator[Heard]:
    """The sources' scans or, without any, one of the radio's."""
    yield from saved(sources) if sources else [listen()]


def for_ever(sources: Sequence[str], *, every_s: float = 0, pause_s: float = 0) -> Iterator[Heard]:
    """Once it has worked, a radio that sleeps or is switched off hears nothing."""
    started_s = time.monotonic()
    yield from heard_in(sources)
    while True:
        time.sleep(max(pause_s, started_s + every_s - time.monotonic()))
        started_s = time.monotonic()
        try:
            yield from heard_in(sources)
        except (NoNetworksError, NoRadioError):
            yield Heard({}, time.time())


def saved(sources: Iterable[str]) -> Iterator[Heard]:
    last_s = 0.0
    for readings, time_s in saved_readings(sources):
        last_s = max(last_s + ASSUMED_INTERVAL_S, time.time()) if math.isnan(time_s) else time_s
        yield Heard(levels(readings), last_s)


def saved_readings(sources: Iterable[str]) -> Iterator[tuple[list[Reading], float]]:
    """Each source is one scanner's output, or lines as `wayfix scan --json` prints them."""
    for name, data in chain.from_iterable(map(_pieces, sources)):
        if _is_json_lines(data):
            scans = read_table(name, data)
            for row, time_s in enumerate(scans.time_s.tolist()):
                yield [Reading(*pair) for pair in scans.as_dict(row).items()], time_s
        else:
            yield parse(data), math.nan


def _is_json_lines(data: bytes) -> bool:
    return bool(re.match(rb'[^\n]{0,200}?"wifi" ?: ?\{', data.replace(b"\0", b"").lstrip()))


def _content(path: Path) -> bytes:
    """Of what is too large for a scanner's output, only enough to refuse it."""
    start, pieces = b"", read_pieces(path)
    while len(start) <= MAX_OUTPUT_BYTES and (piece := next(pieces, None)) is not None:
        start += piece
    return b"".join([start, *pieces]) if _is_json_lines(start) else start


def _pieces(source: str) -> Iterator[tuple[str, bytes]]:
    """A file whole; but JSON lines from a pipe one by one, since it may never end."""
    if source != STANDARD_STREAM:
        yield source, _content(Path(source))
        return
    lines = iter(lambda: sys.stdin.buffer.readline(MAX_OUTPUT_BYTES), b"")
    first = next(lines, b"")
    if re.fullmatch(rb'\{.*"wifi".*\}\s*', first):
        for number, line in enumerate(filter(bytes.strip, chain([first], lines)), 1):
            yield f"scan {number} on standard input", line
    else:
        yield "standard input", first + sys.stdin.buffer.read(MAX_OUTPUT_BYTES)


def as_scans(heard: Sequence[Heard]) -> Scans:
    return Scans.from_dicts({"wifi": wifi} for wifi, _ in heard).with_labels(
        time_s=[time_s for _, time_s in heard]
    )
