"""A smooth field through a survey, by which a scan can be moved to where nobody stood."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.locator import Training
from wayfix.core.places import pairwise_m
from wayfix.core.readings import Readings, loudness

SMOOTHNESS = 3.0  # The kernel's length, in ways to the sixth nearest place.
NOISE_SHARE = 0.15  # The variance of one scan about the field, against the field's own.
# A scan that is not heard counts as 0 in the field, so a slope is part level and part chance.
LEVEL_SHARE, LOSS_SHARE = 0.7, 0.5
FAINT_DB = 8.0


class Field(NamedTuple):
    """The mean `loudness` of each access point, as a Gaussian process with a Matérn 3/2 kernel.

    Attributes
    ----------
    loudness_db : (n_places, n_aps)
    slopes_db_per_m : (2, n_places, n_aps) along x and y. A place without a position has none.
    """

    loudness_db: Floats
    slopes_db_per_m: Floats

    @classmethod
    def of(cls, training: Training) -> Field:
        points, occupied = training.places.points, training.occupied
        counts = np.bincount(training.place_index, minlength=len(points))[occupied]
        means_db = training.sums_by_place(loudness(training.scans.rss_dbm))[:, occupied] / counts
        length_m = SMOOTHNESS * training.places.neighbour_distance_m(rank=6)
        lengths = pairwise_m(points, points[occupied]) / length_m
        fading = np.exp(-np.minimum(lengths, 30)) * (lengths < 30)
        kernel = (1 + lengths) * fading
        noise = NOISE_SHARE * (1 + 1 / counts) / 2  # Scans at one place share half of theirs.
        weights = np.linalg.solve(kernel[occupied] + np.diag(noise), means_db.T)
        towards_m = points[occupied, :2].T[:, None] - points[:, :2].T[:, :, None]
        slopes = (fading * towards_m / length_m**2) @ weights
        return cls((kernel @ weights).astype(np.float32), slopes.astype(np.float32))

    def moved(self, readings: Readings, places: Ints, steps_m: Floats, luck: Floats) -> Readings:
        """As if each scan were taken a step from its place. `luck` is uniform, for each reading."""
        cells = places[readings.scan] * readings.shape[1] + readings.ap
        along_x, along_y = (
            slopes.take(cells) * step_m[readings.scan]
            for slopes, step_m in zip(self.slopes_db_per_m, steps_m.T, strict=True)
        )
        change_db = along_x + along_y
        lost = luck * np.maximum(self.loudness_db.take(cells), FAINT_DB) < -LOSS_SHARE * change_db
        return readings._replace(rss_dbm=readings.rss_dbm + LEVEL_SHARE * change_db).keep(~lost)
