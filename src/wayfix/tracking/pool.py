"""The readings of a device since it last moved, as one steadier scan."""

from __future__ import annotations

from collections.abc import Mapping
from math import log10
from typing import NamedTuple

LEAST_SHARE = 0.15  # Of the scans; an access point heard more rarely is left out.
FORGOTTEN_WEIGHT = 0.05


class Pool(NamedTuple):
    """`sums` holds each access point's weight, and that times its mean level."""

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
            mean_dbm = _mean_dbm(sum_dbm / weight, weight, level_dbm) if weight else level_dbm
            sums[ap] = weight + 1, mean_dbm * (weight + 1)
        return Pool(self.weight * kept + 1, sums)

    @property
    def levels(self) -> dict[str, float]:
        least = LEAST_SHARE * self.weight
        return {
            ap: sum_dbm / weight for ap, (weight, sum_dbm) in self.sums.items() if weight >= least
        }


def _mean_dbm(earlier_dbm: float, weight: float, level_dbm: float) -> float:
    """Fading makes deep dips and low peaks, so the mean is of powers, not of decibels."""
    ratio = 10 ** (-abs(earlier_dbm - level_dbm) / 10)
    if earlier_dbm > level_dbm:
        return earlier_dbm + 10 * log10((weight + ratio) / (weight + 1))
    return level_dbm + 10 * log10((weight * ratio + 1) / (weight + 1))


EMPTY = Pool(0, {})
