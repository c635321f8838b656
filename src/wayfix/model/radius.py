"""The 90% radius, calibrated on held-out errors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints

COVERAGE = 0.9
USUAL_SCALE = 1.3  # What most buildings calibrate to; a survey of a few spots cannot tell.
USUAL_SCALE_SPOTS = 10  # It counts as this many held-out spots.
BASE_SHARE = 0.5  # Even a sure fix can be wrong: this share of the typical spread is added to each.


class Radius(NamedTuple):
    """The radius is `scale` times the sum of `base_m` and the spread of the probabilities."""

    scale: float
    base_m: float

    @classmethod
    def uncalibrated(cls, spacing_m: float) -> Radius:
        return cls(USUAL_SCALE, BASE_SHARE * spacing_m)

    @classmethod
    def calibrated(cls, errors_m: Floats, spreads_m: Floats, spots: Ints) -> Radius:
        """Split conformal calibration, in which every spot has the same say."""
        base_m = BASE_SHARE * float(np.median(spreads_m))
        _, spots, counts = np.unique(spots, return_inverse=True, return_counts=True)
        ratios = errors_m / (spreads_m + base_m)
        scale = np.quantile(ratios, COVERAGE, weights=1 / counts[spots], method="inverted_cdf")
        return cls(float(np.average([scale, USUAL_SCALE], weights=[len(counts), USUAL_SCALE_SPOTS])), base_m)

    def __call__(self, spreads_m: Floats) -> Floats:
        return self.scale * (spreads_m + self.base_m)
