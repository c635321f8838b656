"""Where `learn` and `where` get their scans: the radio, or saved output."""

import math
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wayfix.core.scans import Scans
from wayfix.formats.files import STANDARD_STREAM, read_bytes
from wayfix.formats.reading import read_table
from wayfix.radio.output import parse
from wayfix.radio.readings import levels
from wayfix.tracking.batch import ASSUMED_INTERVAL_S

INTERVAL_S = 2.0


class Heard(NamedTuple):
    wifi: dict[str, float]
    time_s: float


def listen() -> Heard:
    from wayfix.radio.scanners import scan

    return Heard(levels(scan()), time.time())


def saved(sources: Iterable[str]) -> Iterator[Heard]:
    """Each source is one scanner's output, or lines as `wayfix scan --json` prints them."""
    now_s = time.time()
    for source in sources:
        data = read_bytes(None if source == STANDARD_STREAM else Path(source))
        if re.match(rb'[^\n]{0,200}?"wifi" ?: ?\{', data.replace(b"\0", b"").lstrip()):
            scans = read_table(source, data)
            found = [
                Heard(scans.as_dict(row), scans.time_s[row].item()) for row in range(len(scans))
            ]
        else:
            found = [Heard(levels(parse(data)), math.nan)]
        for wifi, time_s in found:
            now_s = now_s + ASSUMED_INTERVAL_S if math.isnan(time_s) else time_s
            yield Heard(wifi, now_s)


def as_scans(heard: Sequence[Heard]) -> Scans:
    return Scans.from_dicts({"wifi": wifi} for wifi, _ in heard).with_labels(
        time_s=[time_s for _, time_s in heard]
    )
