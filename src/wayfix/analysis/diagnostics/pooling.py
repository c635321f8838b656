"""Readings pooled over groups of scans, such as visits, whose scans are near copies."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, split_rows
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans


class Pooled(NamedTuple):
    """A cell for each group and access point that it heard, in that order."""

    shape: tuple[int, int]  # (n_groups, n_aps)
    group: Ints
    ap: Ints
    n_heard: Ints
    share: Floats  # Of the group's scans.
    mean_dbm: Floats
    sd_db: Floats  # NaN for a single reading.
    cell_of_reading: Ints

    @classmethod
    def of(cls, scans: Scans, groups: Ints) -> Pooled:
        n_aps, sizes = len(scans.ap_ids), np.bincount(groups)
        keys, cells, n_heard = np.unique(
            groups[scans.scan_index] * np.int64(n_aps) + scans.ap_index,
            return_inverse=True,
            return_counts=True,
        )
        group, ap = np.divmod(keys, n_aps)
        mean_dbm = np.bincount(cells, scans.rss_dbm) / n_heard
        squares_db2 = np.bincount(cells, (scans.rss_dbm - mean_dbm[cells]) ** 2)
        sd_db = np.sqrt(squares_db2 / np.where(n_heard > 1, n_heard - 1, np.nan))
        share = n_heard / sizes[group]
        return cls((len(sizes), n_aps), group, ap, n_heard, share, mean_dbm, sd_db, cells)

    @property
    def keys(self) -> Ints:
        return self.group * self.shape[1] + self.ap

    @property
    def readings(self) -> Readings:
        """Each group as one scan."""
        return Readings(self.shape, self.group, self.ap, self.mean_dbm)

    @property
    def typical_sd_db(self) -> float:
        """The pooled spread within a group; 0 if no group heard anything twice."""
        freedom = self.n_heard - 1
        return float(np.sqrt(np.nansum(freedom * self.sd_db**2) / max(freedom.sum(), 1)))

    def by_ap(self) -> list[Ints]:
        return split_rows(self.ap, self.shape[1])
