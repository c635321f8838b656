"""Where a survey has been."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wayfix.analysis.maps.storeys import Storey
from wayfix.core.arrays import first_rows, group_ids
from wayfix.core.names import natural_order
from wayfix.core.scans import Scans

MAX_SPOTS = 4000
FINEST_M = 0.5


class Spot(NamedTuple):
    x: float
    y: float
    floor: str | None
    building: str | None
    scans: int


class Room(NamedTuple):
    room: str
    scans: int


def spots(survey: Scans) -> list[Spot]:
    """The surveyed positions. Near ones are merged, as far as it takes to keep them few."""
    rows = np.flatnonzero(survey.has_position)
    if not len(rows):
        return []
    xy_m, floors, buildings = survey.xy_m[rows], survey.floor[rows], survey.building[rows]
    levels, width_m = group_ids(buildings, floors), FINEST_M
    while (cells := group_ids(levels, *(xy_m // width_m).T)).max() >= MAX_SPOTS:
        if width_m > np.ptp(xy_m):  # One spot a floor is still too many.
            break
        width_m *= 2
    counts, firsts = np.bincount(cells), first_rows(cells)
    x_m, y_m = ((np.bincount(cells, axis) / counts).round(2).tolist() for axis in xy_m.T)
    return list(map(Spot, x_m, y_m, floors[firsts], buildings[firsts], counts.tolist()))[:MAX_SPOTS]


def rooms(survey: Scans, storeys: Sequence[Storey]) -> list[Room]:
    """Every named or drawn room. As with a fix, a zone overrules the name that a scan has."""
    names = survey.room.copy()
    for storey in storeys:
        rows = np.flatnonzero(survey.has_position & storey.holds(survey.floor, survey.building))
        zones = storey.rooms_at(survey.xy_m[rows])
        names[rows] = np.where(zones.astype(bool), zones, names[rows])
    counts = Counter(filter(None, names))
    drawn = {name for storey in storeys for name, _ in storey.zones}
    return [Room(name, counts[name]) for name in sorted(drawn | set(counts), key=natural_order)]
