"""Matching unknown access points with known ones that have the same pattern."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Ints
from wayfix.core.signal_map import SignalMap
from wayfix.drift.agreement import ENOUGH_HEARD, Agreement, places_hearing
from wayfix.drift.traffic import Overlay, Traffic

LEAST_OVERLAP = 0.5  # Of where the one was due and where the other is heard.
LEAST_CORRELATION = 0.6
# In the misfits of a typical access point against its own map.
TRIAL_MISFIT, TEMPLATE_MISFIT, SUCCESSOR_MISFIT = 1.9, 1.3, 1.25
MAX_SHIFT_DB = 8.0
LEAST_PLACES = 3


class Match(NamedTuple):
    cost: float
    known: int
    unknown: int
    shift_db: float
    correlation: float
    misfit: float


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
    alike &= (misfit <= TRIAL_MISFIT) & (abs(shift_db) <= MAX_SHIFT_DB)
    cost = misfit**2 + shift_db**2 / noise / 2
    for row, column in np.argwhere(alike):
        scores = (table[row, column].item() for table in (shift_db, correlation, misfit))
        yield Match(cost[row, column].item(), known[row].item(), unknown[column].item(), *scores)


def successors(
    alike: list[Match], silent: Bools, traffic: Traffic, signals: SignalMap, overlay: Overlay
) -> list[Match]:
    """Put each silent one's best match in its place, and keep those that fit like any other."""
    trials: list[Match] = []
    for match in sorted(alike):
        is_free = all(match.known != t.known and match.unknown != t.unknown for t in trials)
        trials += [match] * bool(silent[match.known] and is_free)
    if not trials:
        return []
    heard, level_dbm = (
        table[:, : len(silent)].copy() for table in (traffic.heard, traffic.level_dbm)
    )
    trusted = overlay.trusted.copy()
    for _, old, new, shift_db, _, _ in trials:
        heard[:, old], level_dbm[:, old] = (
            traffic.heard[:, new],
            traffic.level_dbm[:, new] - shift_db,
        )
        trusted[old] = True
    traffic = replace(traffic, heard=heard, level_dbm=level_dbm)
    agreement = Agreement.of(traffic, Overlay.of(traffic, signals, trusted, overlay.noise))
    fits = agreement.present & (agreement.misfit <= SUCCESSOR_MISFIT)
    return [trial for trial in trials if fits[trial.known]]
