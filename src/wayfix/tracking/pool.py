"""The readings of a device since it last moved, as one steadier scan."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

LEAST_SHARE = 0.15  # Of the scans; an access point heard more rarely is left out.
FORGOTTEN_WEIGHT = 0.05


class Pool(NamedTuple):
    """`sums` holds each access point's weight and weighted sum of levels."""

    weight: float
    sums: dict[str, tuple[float, float]]

    def joined(self, levels: Mapping[str, float], kept: float) -> Pool:
        """With one more scan, and a share `kept` of the weight of the earlier ones."""
        sums = {
            ap: (weight * kept, sum_dbm * kept)
            for ap, (weight, sum_dbm) in self.sums.items()
            if weight * kept > FORGOTTEN_WEIGHT
        }
        for ap, level_dbm in levels.items():
            weight, sum_dbm = sums.get(ap, (0, 0))
            sums[ap] = weight + 1, sum_dbm + level_dbm
        return Pool(self.weight * kept + 1, sums)

    @property
    def levels(self) -> dict[str, float]:
        least = LEAST_SHARE * self.weight
        return {
            ap: sum_dbm / weight for ap, (weight, sum_dbm) in self.sums.items() if weight >= least
        }


EMPTY = Pool(0, {})
