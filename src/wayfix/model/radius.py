"""The 90% radius, calibrated on held-out errors."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Floats
from wayfix.core.decoding import Estimates
from wayfix.core.locator import Training

COVERAGE = 0.9
USUAL_SCALE = 1.2  # What most buildings calibrate to; a survey of a few spots cannot tell.
USUAL_SCALE_PLACES = 10  # It counts as this many held-out places.
BASE_SHARE = 0.5  # Even a sure fix can be wrong: this share of the typical spread is added to each.


class Radius(NamedTuple):
    """The radius is `scale` times the sum of `base_m` and the spread of the probabilities."""

    scale: float
    base_m: float

    @classmethod
    def uncalibrated(cls, spacing_m: float) -> Radius:
        return cls(USUAL_SCALE, BASE_SHARE * spacing_m)

    @classmethod
    def calibrated(
        cls,
        decode: Callable[[Floats], Estimates],
        probabilities: Floats,
        held_out: Training,
        surveyed: Bools,
    ) -> Radius | None:
        """Split conformal calibration, in which every place has the same say."""
        # A scan between surveyed spots is nearer to one than a held-out spot is to the next, but
        # no place stands right on it: so count both with the held-out places and without them.
        both = np.concatenate([probabilities, probabilities * surveyed])
        estimates = decode(both)
        errors_m = np.linalg.norm(estimates.xy_m - np.tile(held_out.scans.xy_m, (2, 1)), axis=1)
        scored = ~np.isnan(errors_m)
        if not scored.any():
            return None
        errors_m, spreads_m = errors_m[scored], estimates.spread_m[scored]
        base_m = BASE_SHARE * float(np.median(spreads_m))
        _, places, counts = np.unique(
            np.tile(held_out.place_index, 2)[scored], return_inverse=True, return_counts=True
        )
        scale = np.quantile(
            errors_m / (spreads_m + base_m),
            COVERAGE,
            weights=1 / counts[places],
            method="inverted_cdf",
        )
        return cls(
            float(np.average([scale, USUAL_SCALE], weights=[len(counts), USUAL_SCALE_PLACES])),
            base_m,
        )

    def __call__(self, spreads_m: Floats) -> Floats:
        return self.scale * (spreads_m + self.base_m)
