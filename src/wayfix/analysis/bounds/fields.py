"""The installer's bound: a reading tells of position as far as its level changes with it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wayfix.analysis.bounds.closed_forms import position_variance_bound
from wayfix.core.arrays import Floats
from wayfix.core.signal_map import FAINT_DBM

STEP_M = 1e-4


class PathLoss(NamedTuple):
    """The log-distance law, for access points `height_m` above the phone on an open floor."""

    exponent: float = 3.0
    power_dbm: float = -36.0  # At one metre.
    height_m: float = 2.0

    def level_dbm(self, xy_m: Floats, aps_m: Floats) -> Floats:
        """(n_points, n_aps) mean levels."""
        squares_m2 = ((xy_m[:, None] - aps_m) ** 2).sum(axis=2) + self.height_m**2
        level_dbm: Floats = self.power_dbm - 5 * self.exponent * np.log10(squares_m2)
        return level_dbm

    def information(self, xy_m: Floats, aps_m: Floats, noise_db: float) -> Floats:
        """(n_points, n_aps, 2, 2) what each access point tells at each point within its range."""
        gradients = field_gradients(lambda at_m: self.level_dbm(at_m, aps_m), xy_m)
        gradients[self.level_dbm(xy_m, aps_m) < FAINT_DBM] = 0
        return fisher_information(gradients[:, :, None], noise_db)


class NewSpot(NamedTuple):
    """Where one more access point helps most, and the floor's mean bound with it."""

    x_m: float
    y_m: float
    mean_bound_m: float


def field_gradients(level_dbm: Callable[[Floats], Floats], xy_m: Floats) -> Floats:
    """(n_points, n_aps, 2) slopes in dB per metre, of any function from points to levels."""
    rises_db = [level_dbm(xy_m + step) - level_dbm(xy_m - step) for step in STEP_M * np.eye(2)]
    return np.stack(rises_db, axis=-1) / (2 * STEP_M)


def fisher_information(gradients: Floats, noise_db: float) -> Floats:
    """(..., 2, 2) Fisher matrices from (..., n_aps, 2) slopes, under independent normal noise."""
    return np.swapaxes(gradients, -1, -2) @ gradients / noise_db**2


def bound_m(information: Floats) -> Floats:
    """The least root mean square error of an unbiased fix."""
    return np.sqrt(position_variance_bound(information))


def best_new_spot(information: Floats, xy_m: Floats, noise_db: float, law: PathLoss) -> NewSpot:
    """Try one more access point above each of the points whose `information` is given."""
    centred_m = xy_m - xy_m.mean(axis=0)  # A small step is lost on large map coordinates.
    added = law.information(centred_m, centred_m, noise_db)
    means_m = bound_m(information[:, None] + added).mean(axis=0)
    x_m, y_m = xy_m[means_m.argmin()].tolist()
    return NewSpot(x_m, y_m, float(means_m.min()))
