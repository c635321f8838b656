"""The closed forms of Gidey, Guo et al., Sensors 22(15):5840, 2022, section 3.5."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats


class ErrorParts(NamedTuple):
    variance: float
    squared_bias: float

    @property
    def mean_squared_error(self) -> float:
        return self.variance + self.squared_bias


def mean_variance_bound(noise_sd: float, n_points: int, n_aps: int, n_scans: int) -> float:
    """Equation 23: the least variance if each of K M n readings is the position plus noise."""
    return noise_sd**2 / (n_points * n_aps * n_scans)


def offset_information(offsets: Floats, noise_sd: float) -> Floats:
    """Equations 29 to 31: the (2, 2) Fisher matrix from all readings' (x - x_i, y - y_i).

    The paper's leading factor n is left out, since its sums already run over the n scans.
    """
    return offsets.T @ offsets / noise_sd**4


def position_variance_bound(information: Floats) -> Floats:
    """Equation 26: the least var(x) + var(y), for (..., 2, 2) Fisher matrices.

    It is infinite where the readings say nothing about one direction.
    """
    (xx, xy), (yx, yy) = np.moveaxis(information, (-2, -1), (0, 1))
    trace, determinant = xx + yy, xx * yy - xy * yx
    regular = determinant > 1e-12 * trace**2  # Rounding keeps a singular one off zero.
    bound: Floats = np.divide(trace, determinant, out=np.full_like(trace, np.inf), where=regular)
    return bound


def efficiency(bound: float, variance: float) -> float:
    """Equation 15: 1 for an unbiased estimator that attains the bound, less for any other."""
    return bound / variance


def error_parts(estimates: Floats, truth: Floats) -> ErrorParts:
    """Equations 32 and 33, for (n_trials, n_axes) estimates of one true position."""
    bias = estimates.mean(axis=0) - truth
    return ErrorParts(float(estimates.var(axis=0).sum()), float(bias @ bias))
