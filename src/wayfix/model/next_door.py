"""The signs that a scan was taken next door. Columns below 0 are not the site's."""

import numpy as np

from wayfix.core.arrays import Bools, Floats, group_ids
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans

INAUDIBLE_DBM, CLEAR_DBM, LOUD_DBM = -97.0, -80.0, -70.0
OVER_PEAK_DB = 8.0  # A reading this far above any in the survey was taken where the survey was not.
NEIGHBOURS_PEAK_DBM, DROWNING_DB = -65.0, 10.0
N_FOLDS = 3


def peaks_dbm(readings: Readings) -> Floats:
    peak_dbm = np.full(readings.shape[1], INAUDIBLE_DBM, np.float32)
    np.maximum.at(peak_dbm, readings.ap, readings.rss_dbm)
    return peak_dbm


def hears_own(readings: Readings, peak_dbm: Floats) -> Bools:
    """Far next door, the access points that are loud on the site are all faint."""
    is_own = (readings.rss_dbm >= CLEAR_DBM) & (peak_dbm[readings.ap] >= LOUD_DBM)
    return np.bincount(readings.scan, is_own, readings.shape[0]) > 0


def is_drowned(readings: Readings, peak_dbm: Floats, foreign: Bools) -> Bools:
    """Close by, a neighbour's is far over its faint peak, and the foreign ones drown ours.

    New routers alone do not do that.
    """
    known = readings.ap >= 0
    own = known & (peak_dbm[readings.ap * known] >= NEIGHBOURS_PEAK_DBM)
    drowned = np.bincount(readings.scan, foreign & known & ~own, readings.shape[0]) > 0
    if drowned.any():
        own_dbm, foreign_dbm = (_loudest_dbm(readings.keep(kind)) for kind in (own, foreign))
        drowned &= (own_dbm < LOUD_DBM) & (foreign_dbm > own_dbm + DROWNING_DB)
    return drowned


def drowned_share(survey: Scans) -> float:
    """Of its own scans, each judged without its visit. High if it skipped much, as in a mall."""
    folds, n_drowned = group_ids(survey.visit) % N_FOLDS, 0
    for fold in range(N_FOLDS):
        held, rest = (survey.readings_of(np.flatnonzero(f)) for f in (folds == fold, folds != fold))
        peak_dbm = peaks_dbm(rest)
        foreign = held.rss_dbm > peak_dbm[held.ap] + OVER_PEAK_DB
        n_drowned += int(is_drowned(held, peak_dbm, foreign).sum() if rest.shape[0] else 0)
    return n_drowned / len(survey)


def _loudest_dbm(readings: Readings) -> Floats:
    loudest_dbm = np.full(readings.shape[0], -np.inf, np.float32)
    np.maximum.at(loudest_dbm, readings.scan, readings.rss_dbm)
    return loudest_dbm
