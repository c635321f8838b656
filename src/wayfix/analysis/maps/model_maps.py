"""What one model says about its site. Each map is worked out when it is first asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wayfix.analysis.maps.accuracy import expected_radii_m, trials
from wayfix.analysis.maps.cells import Cells
from wayfix.core.arrays import Floats, Ints, offsets_of
from wayfix.core.names import ap_key
from wayfix.core.parallel import one_thread_per_product
from wayfix.core.scans import Scans
from wayfix.model.margins import without_margin
from wayfix.model.model import Model

LEAST_HEARD_SHARE = 0.15  # Where fewer scans hear an access point, it is out of range.
LEAST_SUPPORT = 0.1  # In scans; with less nearby, a cell is left blank.


class Accuracy(NamedTuple):
    x: float
    y: float
    floor: str | None
    building: str | None
    radius: float


class Signal(NamedTuple):
    """The mean level in a cell, or in a room that is known only by its name."""

    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    room: str | None
    dbm: float


class AccessPoint(NamedTuple):
    id: str
    scans: int
    strongest: float | None


class ModelMaps:
    """It does not keep the model alive, so a cache may hold it for as long as the model lives."""

    def __init__(self, model: Model) -> None:
        self._ap_ids = [*model.ap_ids, *model.ignored]
        self._parts = model.parts()
        self._places = [part.places for part, _ in self._parts]
        self._first_places = offsets_of(np.array([len(places) for places in self._places]))
        self._cells = Cells.around(self._places)

    @property
    def spacing_m(self) -> float | None:
        """The width of the maps' cells."""
        return self._cells.spacing_m if self._cells else None

    @cached_property
    def accuracy(self) -> list[Accuracy]:
        """The radius within which about 90% of the fixes in each cell should fall."""
        if not (cells := self._cells):
            return []
        with one_thread_per_product():
            tried = {
                int(first): trials(part, knowledge)
                for (part, knowledge), first in zip(self._parts, self._first_places, strict=False)
                if part.places.measured.any()
            }
        places = np.concatenate([first + some.place for first, some in tried.items()])
        radii_m = np.concatenate([expected_radii_m(some) for some in tried.values()])
        support, sums_m = cells.total(places), cells.total(places, radii_m)
        return [
            Accuracy(*self._cell(cell), round(float(sums_m[cell] / support[cell]), 2))
            for cell in np.flatnonzero(support > LEAST_SUPPORT)
        ]

    @cached_property
    def access_points(self) -> list[AccessPoint]:
        """Those in use and those ignored, the most heard first."""
        ap_ids = self._ap_ids
        counts, strongest_dbm = np.zeros(len(ap_ids), int), np.full(len(ap_ids), -np.inf)
        for scans in (without_margin(scans) for scans, _ in self._current):
            columns = scans.columns_in(ap_ids)[scans.ap_index]
            counts += np.bincount(columns[columns >= 0], minlength=len(ap_ids))
            np.maximum.at(strongest_dbm, columns[columns >= 0], scans.rss_dbm[columns >= 0])
        return [
            AccessPoint(ap_ids[i], int(counts[i]), float(strongest_dbm[i]) if counts[i] else None)
            for i in np.argsort(-counts, kind="stable")
        ]

    def signal(self, ap: str) -> list[Signal]:
        """Where an access point is heard now, by the survey or by the scans that adapt placed."""
        listened, heard, levels_dbm = self._hearings(ap)
        found = []
        if cells := self._cells:
            totals = cells.total(listened), cells.total(heard), cells.total(heard, levels_dbm)
            found += [Signal(*self._cell(cell), None, dbm) for cell, dbm in _in_range(*totals)]
        n_places = int(self._first_places[-1])
        measured, floor, building, room = (
            np.concatenate([getattr(places, name) for places in self._places])
            for name in ("measured", "floor", "building", "room")
        )
        in_rooms = _in_range(
            np.bincount(listened, minlength=n_places),
            np.bincount(heard, minlength=n_places) * ~measured,
            np.bincount(heard, levels_dbm, n_places),
        )
        return found + [
            Signal(None, None, floor[place], building[place], room[place], dbm)
            for place, dbm in in_rooms
        ]

    @cached_property
    def _current(self) -> list[tuple[Scans, Ints]]:
        """Each part's scans without their outdated readings, and the place of each scan."""
        return [
            (known.scans.keep_readings(known.current), first + part.places.index_of(known.scans))
            for (part, known), first in zip(self._parts, self._first_places, strict=False)
        ]

    def _hearings(self, ap: str) -> tuple[Ints, Ints, Floats]:
        """The places of the scans that could have heard it, of those that did, and their levels."""
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for (_, knowledge), (scans, places) in zip(self._parts, self._current, strict=True):
            for column in np.flatnonzero(scans.columns_in([ap_key(ap)]) == 0):
                readings = scans.ap_index == column
                listened = places[knowledge.knows[knowledge.epoch, column]]
                found.append(
                    (listened, places[scans.scan_index[readings]], scans.rss_dbm[readings])
                )
        listened, heard, levels_dbm = map(np.concatenate, zip(*found, strict=True))
        return listened, heard, levels_dbm

    def _cell(self, cell: np.integer | int) -> tuple[float, float, str | None, str | None]:
        assert self._cells
        x_m, y_m = self._cells.xy_m[cell].tolist()
        return x_m, y_m, self._cells.floor[cell], self._cells.building[cell]


def _in_range(
    listened: Floats | Ints, heard: Floats | Ints, sums_dbm: Floats | Ints
) -> list[tuple[int, float]]:
    rows = np.flatnonzero((heard > LEAST_SUPPORT) & (heard >= LEAST_HEARD_SHARE * listened))
    return [(int(row), round(float(sums_dbm[row] / heard[row]), 1)) for row in rows]
