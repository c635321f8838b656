"""Fisher information from a survey: the slopes of planes fitted around each place."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.places import nearest

NEIGHBOURS = (12, 24, 48)  # A plane takes the fewest places over which its slope shows.
NOISE_SHARE = 0.25  # It shows when noise explains no more than this of the squared slopes.
WIDEST_M = 12.0  # No signal field is flat over a larger radius, so planes are not widened past it.
FEWEST_HEARD = 6  # Twice a plane's parameters.
RIDGE = 0.005  # Keeps a plane through points on one line from tipping over.
CORRIDOR_RATIO = 0.05  # Of the variance across to that along: the places form a line.
FINEST_M, LEAST_NOISE_DB = 0.1, 0.3  # Positions are not finer; whole dB carry this much error.


class Fitted(NamedTuple):
    information: Floats  # (n_places, 2, 2), of one scan.
    noise_db: float


def fitted_information(
    xy_m: Floats, level_dbm: Floats, weights: Floats, scan_sd_db: float
) -> Fitted | None:
    """The information at each place of one floor; None if no slope can be fitted.

    Parameters
    ----------
    xy_m : (n_places, 2) surveyed places.
    level_dbm : (n_places, n_aps) mean levels, NaN where not heard.
    weights : (n_places, n_aps) how much each counts, such as its chance of being heard.
    scan_sd_db : the spread of scans at one place. What the planes miss is added to it.
    """
    heard, (distances_m, ranked) = ~np.isnan(level_dbm), nearest(xy_m, xy_m, NEIGHBOURS[-1])
    most = max(int(np.sum(np.median(distances_m, axis=0) <= WIDEST_M)), NEIGHBOURS[0])
    for count in np.unique(np.minimum(NEIGHBOURS, most)):
        neighbours = ranked[:, :count]
        place, ap = np.nonzero(heard & (heard[neighbours].sum(axis=1) >= FEWEST_HEARD))
        if not len(place):
            return None
        around = neighbours[place]
        squares, doubts, misfits_db2 = _planes(xy_m[around], level_dbm[around, ap[:, None]])
        if np.linalg.trace(doubts).sum() <= NOISE_SHARE * np.linalg.trace(squares).sum():
            break
    noise_db = max(float(np.sqrt(misfits_db2.mean() + scan_sd_db**2)), LEAST_NOISE_DB)
    information = np.zeros((len(xy_m), 2, 2))
    # Noise tilts every plane a little, which would pass for information if it were left in.
    np.add.at(information, place, weights[place, ap, None, None] * (squares - doubts))
    values, axes = np.linalg.eigh(information / noise_db**2)
    return Fitted(_compose(np.maximum(values, 0), axes) + _layout(xy_m, neighbours), noise_db)


def _planes(xy_m: Floats, level_dbm: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row of points: its slope's outer square, its covariance, and the misfit."""
    heard = ~np.isnan(level_dbm)
    points = np.dstack([xy_m, np.nan_to_num(level_dbm)]) * heard[..., None]
    counts = heard.sum(axis=1)
    points -= (points.sum(axis=1) / counts[:, None])[:, None] * heard[..., None]
    offsets_m, rises_db = points[..., :2], points[..., 2:]
    scatter = offsets_m.mT @ offsets_m
    ridge = RIDGE * np.linalg.trace(scatter) + FINEST_M**2
    inverse = np.linalg.inv(scatter + ridge[:, None, None] * np.eye(2))
    slopes = inverse @ (offsets_m.mT @ rises_db)
    misfits_db2 = ((rises_db - offsets_m @ slopes) ** 2).sum(axis=(1, 2)) / (counts - 3)
    covariances = misfits_db2[:, None, None] * (inverse @ scatter @ inverse)
    return slopes @ slopes.mT, covariances, misfits_db2


def _layout(xy_m: Floats, neighbours: Ints) -> Floats:
    """What is known without listening: the phone is on this floor, and within its corridor."""
    offsets_m = xy_m[neighbours] - xy_m[neighbours].mean(axis=1, keepdims=True)
    variances_m2, axes = np.linalg.eigh(offsets_m.mT @ offsets_m / neighbours.shape[1])
    narrow = variances_m2 < CORRIDOR_RATIO * variances_m2[:, 1:]
    on_floor = np.linalg.inv(np.cov(xy_m.T) + FINEST_M**2 * np.eye(2))
    return _compose(narrow / (variances_m2 + FINEST_M**2), axes) + on_floor


def _compose(values: Floats, axes: Floats) -> Floats:
    return (axes * values[:, None]) @ axes.mT
