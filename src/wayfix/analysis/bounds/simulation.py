"""The bound on a simulated open floor: what it depends on, and how near estimators come."""

from typing import NamedTuple

import numpy as np

from wayfix.analysis.bounds.closed_forms import ErrorParts, error_parts, position_variance_bound
from wayfix.analysis.bounds.fields import PathLoss, bound_m
from wayfix.core.arrays import Floats
from wayfix.core.places import nearest

FLOOR_M = (40.0, 20.0)
N_APS, NOISE_DB, LAW = 12, 4.0, PathLoss()
N_LAYOUTS, N_TRIALS = 30, 2000
SEARCH_STEP_M = 0.2


class Sweep(NamedTuple):
    """The bound over all points of all random layouts, at each value of one setting."""

    setting: str
    values: list[float]
    median_m: list[float]
    p90_m: list[float]


class Trial(NamedTuple):
    """Two estimators at one spot and noise level, in square metres."""

    noise_db: float
    bound_m2: float
    lateration: ErrorParts
    likeliest: ErrorParts


def sweeps(seed: int = 0) -> list[Sweep]:
    """Vary the number of access points, the noise and the path loss, one at a time."""
    counts: list[float] = [4, 6, 8, 12, 16, 24, 32, 48]
    layouts_m = np.random.default_rng(seed).uniform(0, FLOOR_M, (N_LAYOUTS, int(counts[-1]), 2))
    xy_m = _grid_m(step_m=2)

    def bounds_m(n_aps: float = N_APS, noise_db: float = NOISE_DB, law: PathLoss = LAW) -> Floats:
        each = [law.information(xy_m, aps_m[: int(n_aps)], noise_db) for aps_m in layouts_m]
        return bound_m(np.sum(each, axis=2))

    def sweep(setting: str, bounds: dict[float, Floats]) -> Sweep:
        rows = [np.percentile(b, [50, 90], method="lower") for b in bounds.values()]
        return Sweep(setting, list(bounds), *np.transpose(rows).tolist())

    exponents = (1.5, 2, 2.5, 3, 3.5, 4, 4.5)
    return [
        sweep("Access points", {n: bounds_m(n_aps=n) for n in counts}),
        sweep("Noise (dB)", {sd: bounds_m(noise_db=sd) for sd in (1, 2, 3, 4, 6, 8)}),
        sweep("Path-loss exponent", {n: bounds_m(law=PathLoss(n)) for n in exponents}),
    ]


def estimator_trials(seed: int = 0) -> list[Trial]:
    """Locate many noisy scans from the middle of the floor."""
    rng = np.random.default_rng(seed)
    aps_m, truth_m = rng.uniform(0, FLOOR_M, (N_APS, 2)), np.array([FLOOR_M]) / 2
    trials = []
    for noise_db in (1.0, 2.0, 4.0, 6.0):
        rss_dbm = rng.normal(LAW.level_dbm(truth_m, aps_m), noise_db, (N_TRIALS, N_APS))
        information = LAW.information(truth_m, aps_m, noise_db).sum(axis=1)
        trials.append(
            Trial(
                noise_db,
                float(position_variance_bound(information)[0]),
                error_parts(laterate(rss_dbm, aps_m, noise_db, LAW), truth_m[0]),
                error_parts(likeliest(rss_dbm, aps_m, LAW), truth_m[0]),
            )
        )
    return trials


def laterate(rss_dbm: Floats, aps_m: Floats, noise_db: float, law: PathLoss) -> Floats:
    """Positions that are exactly unbiased, being linear in unbiased squared ranges."""
    scale = np.log(10) / (5 * law.exponent)
    # The second term cancels the excess in the mean of a log-normal variable.
    squares_m2 = np.exp(scale * (law.power_dbm - rss_dbm) - (scale * noise_db) ** 2 / 2)
    # range^2 - |ap|^2 = -2 ap . position + a term that all access points share.
    design = np.column_stack([-2 * aps_m, np.ones(len(aps_m))])
    xy_m: Floats = (squares_m2 - (aps_m**2).sum(axis=1)) @ np.linalg.pinv(design)[:2].T
    return xy_m


def likeliest(rss_dbm: Floats, aps_m: Floats, law: PathLoss) -> Floats:
    """Maximum-likelihood positions, by search over the floor."""
    grid_m = _grid_m(SEARCH_STEP_M)
    return grid_m[nearest(law.level_dbm(grid_m, aps_m), rss_dbm, 1)[1][:, 0]]


def _grid_m(step_m: float) -> Floats:
    axes = [np.arange(step_m / 2, size_m, step_m) for size_m in FLOOR_M]
    return np.column_stack([grid.ravel() for grid in np.meshgrid(*axes)])
