"""Matching unknown access points with known ones that have the same pattern."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.drift.evidence import ENOUGH_HEARD, places_hearing
from wayfix.drift.traffic import Overlay, Traffic

LEAST_OVERLAP = 0.5  # Of where the one was due and where the other is heard.
LEAST_CORRELATION, SUCCESSOR_CORRELATION = 0.6, 0.8
MAX_MISFIT, SUCCESSOR_MISFIT = 1.3, 1.12  # In those of a typical access point against its own map.
MAX_SHIFT_DB = 8.0
LEAST_PLACES = 3


class Match(NamedTuple):
    cost: float
    known: int
    unknown: int
    shift_db: float
    correlation: float
    is_close: bool  # As alike as one access point is to itself.


def matches(
    traffic: Traffic, overlay: Overlay, known: Ints, unknown: Ints, typical_misfit: float
) -> Iterator[Match]:
    """Every pair that is alike, judged by the stays that heard the unknown one."""
    heard, level_dbm = traffic.heard[:, unknown], traffic.level_dbm[:, unknown]
    hearings = overlay.weight[:, None] * heard
    total = hearings.sum(axis=0) + 1e-9
    judged = (total >= ENOUGH_HEARD) & (places_hearing(hearings, overlay.place) >= LEAST_PLACES)
    weights = hearings / total
    mean_dbm = (weights * level_dbm).sum(axis=0)
    variance = (weights * (level_dbm - mean_dbm) ** 2).sum(axis=0)

    # From here on, a row per known access point and a column per unknown one.
    share, mapped_dbm = overlay.share[:, known].T, overlay.level_dbm[:, known].T.astype(float)
    norms = np.outer(share**2 @ overlay.weight, (hearings * heard).sum(axis=0))
    overlap = share @ hearings / np.sqrt(norms + 1e-9)
    mapped_mean_dbm = mapped_dbm @ weights
    mapped_variance = np.maximum(mapped_dbm**2 @ weights - mapped_mean_dbm**2, 0)
    covariance = mapped_dbm @ (weights * (level_dbm - mean_dbm))
    correlation = covariance / np.sqrt(variance * mapped_variance + 1e-9)
    noise = overlay.variance_db2[:, known].T @ weights * typical_misfit**2 + 1e-9
    misfit = np.sqrt(np.maximum(variance + mapped_variance - 2 * covariance, 0) / noise)
    shift_db = mean_dbm - mapped_mean_dbm

    alike = judged & (overlap >= LEAST_OVERLAP) & (correlation >= LEAST_CORRELATION)
    alike &= (misfit <= MAX_MISFIT) & (abs(shift_db) <= MAX_SHIFT_DB)
    is_close = (misfit <= SUCCESSOR_MISFIT) & (correlation >= SUCCESSOR_CORRELATION)
    cost = misfit**2 + shift_db**2 / noise / 2
    for row, column in np.argwhere(alike):
        scores = (table[row, column].item() for table in (shift_db, correlation, is_close))
        yield Match(cost[row, column].item(), known[row].item(), unknown[column].item(), *scores)
