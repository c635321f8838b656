"""Traces of the Indoor Location Competition 2.0: one walk per file, in no order of time."""

import re
from pathlib import PurePath

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.core.errors import InputError
from wayfix.core.readings import WEAKEST_DBM
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Coder
from wayfix.formats.files import File, read_bytes
from wayfix.formats.messages import quoted

# A phone repeats what it heard earlier, when the walker was somewhere else.
MAX_READING_AGE_S = 5.0


def read_walk(file: File) -> Scans:
    return parse_walk(str(file), read_bytes(file))


def parse_walk(source: str, data: bytes) -> Scans:
    """The scans of one walk, in time order. Those outside its waypoints have no position."""
    text = data.decode(errors="replace")  # Network names may be any bytes.
    waypoints, readings, bssids = _parse(source, text)
    time_ms, level_dbm, seen_ms = readings.T
    scan_ms, rows = np.unique(time_ms, return_inverse=True)
    keep = (time_ms - seen_ms <= MAX_READING_AGE_S * 1000) & (level_dbm < 0)
    keep &= (level_dbm >= WEAKEST_DBM) & np.array(bssids, object).astype(bool)
    coder = Coder()
    aps = coder.encode(bssid for bssid, kept in zip(bssids, keep, strict=True) if kept) - 1
    xy_m = None
    if len(waypoints):
        passed_ms, *axes = waypoints[np.argsort(waypoints[:, 0])].T
        xy_m = np.column_stack([np.interp(scan_ms, passed_ms, a, np.nan, np.nan) for a in axes])
    floor = re.search(r"^#.*\tFloorName:([^\t\r\n]*)", text, re.MULTILINE)
    return Scans.from_readings(
        len(scan_ms),
        coder.texts[1:],
        rows[keep],
        aps,
        level_dbm[keep],
        xy_m=xy_m,
        time_s=scan_ms / 1000,
        floor=floor and floor[1],
        device=PurePath(source).stem,
    )


def _parse(source: str, text: str) -> tuple[Floats, Floats, list[str]]:
    """Waypoints as (ms, x, y), readings as (ms, dBm, ms last seen), and the readings' BSSIDs."""
    waypoints, readings, bssids = [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.rstrip().split("\t")
        try:
            if cells[1:2] == ["TYPE_WAYPOINT"]:
                waypoints.append((float(cells[0]), float(cells[2]), float(cells[3])))
            elif cells[1:2] == ["TYPE_WIFI"]:  # From the end, as a network name may hold a tab.
                time_ms, _, _, *_, bssid, level_dbm, _, seen_ms = cells
                readings.append((float(time_ms), float(level_dbm), float(seen_ms)))
                bssids.append(bssid)
        except (IndexError, ValueError) as error:
            raise InputError(
                f"{source}, line {number}: cannot read {quoted(line)}. Correct or remove the line."
            ) from error
    if not waypoints and not readings:
        raise InputError(f"{source} is named like a walk, but has no waypoint or Wi-Fi line.")
    return np.reshape(waypoints, (-1, 3)), np.reshape(readings, (-1, 3)), bssids
