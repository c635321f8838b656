"""A block of scans as bare readings: what the computations pass around."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints


class Readings(NamedTuple):
    """For each reading its scan, access point and level. `shape` is (n_scans, n_aps)."""

    shape: tuple[int, int]
    scan: Ints
    ap: Ints
    rss_dbm: Floats

    def keep(self, kept: Bools) -> Readings:
        return Readings(self.shape, self.scan[kept], self.ap[kept], self.rss_dbm[kept])

    def dense(self, values: Floats | float, unheard: float = 0) -> Floats:
        """An (n_scans, n_aps) array with one of `values` at each reading."""
        table = np.full(self.shape, unheard, np.float32)
        table[self.scan, self.ap] = values
        return table
