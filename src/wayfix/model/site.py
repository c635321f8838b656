"""The compiled site: a gate in front of its parts. This is all that locating needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import numpy as np

from wayfix.core.arrays import BLOCK_ROWS, Floats, Ints, blocks, split_rows
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.locator import Generative
from wayfix.core.parallel import run_all
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Levels, Readings
from wayfix.core.scans import Scans
from wayfix.model.gate import UNKNOWN, Gate
from wayfix.model.part import Part

ROUTED_AT_ONCE = 2048


def rows_by_part(parts: Ints, n_parts: int) -> list[Ints]:
    """Rows whose part is `UNKNOWN` are left out."""
    return split_rows(parts - UNKNOWN, n_parts + 1)[1:]


class Site:
    """`part` gives a part by number. It is asked once, and only when a scan goes there."""

    def __init__(self, gate: Gate, part: Callable[[int], Part]) -> None:
        self.gate = gate
        self.part = cache(part)
        self._part_columns = cache(self._find_part_columns)

    @property
    def n_parts(self) -> int:
        return len(self.gate.enough)

    def route(self, scans: Scans) -> Ints:
        """The part of each scan, or `UNKNOWN`."""
        columns = self.gate.columns(scans.ap_ids)
        parts = np.empty(len(scans), np.intp)
        for rows in blocks(len(scans), ROUTED_AT_ONCE):
            readings = scans.readings_of(np.arange(rows.start, rows.stop))
            readings = readings._replace(ap=columns[readings.ap])
            parts[rows] = self.gate.route(readings, self._log_evidence)
        return parts

    def locate(self, scans: Scans, progress: Progress = silent) -> Fixes:
        fixes, columns = Fixes.unknown(len(scans)), self.gate.columns(scans.ap_ids)
        parts = self.route(scans)
        jobs = []
        for index, rows in enumerate(rows_by_part(parts, self.n_parts)):
            if len(rows):
                self.part(index)  # Unpacked here, or two threads would each do it.
            jobs += [(index, rows[block]) for block in blocks(len(rows))]

        def work(job: tuple[int, Ints]) -> None:
            readings = scans.readings_of(job[1])
            self._fill(fixes, *job, readings._replace(ap=columns[readings.ap]))
            progress(1 / len(jobs))

        run_all(work, jobs)
        return fixes

    def locate_levels(self, scans: Sequence[Levels], sharper: float = 1) -> list[Fix]:
        """Like `locate`, without its overhead. `sharper` is for `Decoder.decode`."""
        if len(scans) > BLOCK_ROWS:
            pieces = (self.locate_levels(scans[rows], sharper) for rows in blocks(len(scans)))
            return list(chain.from_iterable(pieces))
        readings = Readings(
            (len(scans), 0),
            np.arange(len(scans)).repeat(list(map(len, scans))),
            self.gate.columns(chain.from_iterable(scans)),
            np.array([level for scan in scans for level in scan.values()], np.float32),
        )
        fixes, parts = Fixes.unknown(len(scans)), self.gate.route(readings, self._log_evidence)
        if len(visited := set(parts.tolist())) == 1 and UNKNOWN not in visited:
            self._fill(fixes, visited.pop(), slice(None), readings, sharper)
        for index in visited - {UNKNOWN}:
            ours = parts == index
            self._fill(fixes, index, np.flatnonzero(ours), readings.of_scans(ours), sharper)
        return list(fixes) if len(scans) > 1 else [fixes[0]]

    def _fill(
        self, fixes: Fixes, index: int, rows: Ints | slice, readings: Readings, sharper: float = 1
    ) -> None:
        part, ours = self.part(index), self._on_part(index, readings)
        xy_m, spread_m, place, confidence = part.locate(ours.keep(ours.ap >= 0), sharper)
        fixes.x[rows], fixes.y[rows] = xy_m.T
        fixes.floor[rows] = part.places.floor[place]
        fixes.building[rows] = part.places.building[place]
        fixes.room[rows] = part.places.room[place]
        fixes.radius[rows] = part.radius(spread_m)
        fixes.confidence[rows] = confidence
        fixes.known[rows] = True

    def _log_evidence(self, index: int, readings: Readings) -> Floats:
        locator = self.part(index).locator
        if isinstance(locator, Generative):
            return locator.log_evidence(self._on_part(index, readings))
        return np.zeros(readings.shape[0])

    def _on_part(self, index: int, readings: Readings) -> Readings:
        """From the gate's columns to a part's, with -1 for access points that the part lacks."""
        shape = readings.shape[0], len(self.part(index).ap_ids)
        columns = self._part_columns(index)[readings.ap]
        return Readings(shape, readings.scan, columns, readings.rss_dbm)

    def _find_part_columns(self, index: int) -> Ints:
        """A part's column for each of the gate's, and -1 for the rest, `STRANGER` and `IGNORED`."""
        ap_ids = self.part(index).ap_ids
        columns = np.full(len(self.gate.ap_ids) + 2, -1, np.int32)
        columns[self.gate.columns(ap_ids)] = np.arange(len(ap_ids))
        return columns
