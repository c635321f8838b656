"""Scans and their own fixes as flat rows, device by device and in the order of time."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from wayfix.core.fixes import Fix, Fixes
from wayfix.core.names import ap_key
from wayfix.core.scans import Scans
from wayfix.tracking.sorting import Row, Sort

READING = np.dtype([("ap", np.int32), ("dbm", np.float32)])


class Step(NamedTuple):
    """One scan. `row` is its place in the input, and `device` a number."""

    row: int
    device: int
    time_s: float | None
    readings: bytes
    seen: Fix


class Timeline:
    """Knows the access points that the steps' readings refer to, and how many steps there are."""

    def __init__(self) -> None:
        self.n_scans = 0
        self._ap_ids: list[str] = []
        self._ap_number: dict[str, int] = {}

    def steps(self, located: Iterable[tuple[Scans, Fixes]], sort: Sort) -> Iterator[Step]:
        """Those of a device that have no time come after its others, in the input's order."""
        rows = (row for block in located for row in self._rows(*block))
        for device, (_, own) in enumerate(groupby(sort(rows, 4), itemgetter(0))):
            for _, is_untimed, time_s, row, readings, *seen in own:
                yield Step(row, device, None if is_untimed else time_s, readings, Fix(*seen))

    def levels(self, step: Step) -> dict[str, float]:
        return {self._ap_ids[ap]: dbm for ap, dbm in np.frombuffer(step.readings, READING).tolist()}

    def _rows(self, scans: Scans, seen: Fixes) -> Iterator[Row]:
        readings = np.empty(len(scans.rss_dbm), READING)
        readings["ap"] = np.fromiter(map(self._number, scans.ap_ids), np.int32)[scans.ap_index]
        readings["dbm"] = scans.rss_dbm
        keys = zip(
            # As bytes, since JSON can spell half a character, which SQLite's text cannot.
            ((device or "").encode(errors="surrogatepass") for device in scans.device),
            np.isnan(scans.time_s).tolist(),
            np.nan_to_num(scans.time_s).tolist(),
            range(self.n_scans, self.n_scans + len(scans)),
            (readings[start:stop].tobytes() for start, stop in pairwise(scans.offsets.tolist())),
            strict=True,
        )
        self.n_scans += len(scans)
        return (key + fix for key, fix in zip(keys, seen, strict=True))

    def _number(self, ap: str) -> int:
        number = self._ap_number.setdefault(ap_key(ap), len(self._ap_ids))
        if number == len(self._ap_ids):
            self._ap_ids.append(ap)
        return number
