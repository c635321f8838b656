"""Finding the new name of a silent access point."""

from collections.abc import Iterator

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.drift.evidence import ENOUGH_HEARD, places_hearing
from wayfix.drift.traffic import Overlay, Traffic

LEAST_OVERLAP = 0.5  # Of where the one was due and where the other is heard.
LEAST_CORRELATION = 0.8
MAX_MISFIT, MAX_SHIFT_DB = 0.9, 8.0
LEAST_PLACES = 3


def lookalikes(
    traffic: Traffic, overlay: Overlay, silent: Ints, unknown: Ints
) -> Iterator[tuple[int, int, float, float]]:
    """Pairs of a silent and an unknown access point, with their shift and correlation."""
    matches = []
    weight = overlay.weight[:, None]
    heard, level_dbm = traffic.heard[:, unknown], traffic.level_dbm[:, unknown]
    hearings = weight * heard
    total = hearings.sum(axis=0) + 1e-9
    judged = (total >= ENOUGH_HEARD) & (places_hearing(hearings, overlay.place) >= LEAST_PLACES)
    mean_dbm = (hearings * level_dbm).sum(axis=0) / total
    deviations_db = level_dbm - mean_dbm
    variance = (hearings * deviations_db**2).sum(axis=0) / total
    for old in silent.tolist():
        share, mapped_dbm = overlay.share[:, old], overlay.level_dbm[:, old]
        overlap = (share @ hearings) / np.sqrt(
            (overlay.weight @ share**2) * (hearings * heard).sum(axis=0) + 1e-9
        )
        mapped_mean_dbm = mapped_dbm @ hearings / total
        mapped_variance = np.maximum(mapped_dbm**2 @ hearings / total - mapped_mean_dbm**2, 0)
        covariance = mapped_dbm @ (hearings * deviations_db) / total
        correlation = covariance / np.sqrt(variance * mapped_variance + 1e-9)
        noise = overlay.variance_db2[:, old] @ hearings / total + 1e-9
        misfit = np.sqrt(np.maximum(variance + mapped_variance - 2 * covariance, 0) / noise)
        shift_db = mean_dbm - mapped_mean_dbm
        alike = judged & (overlap >= LEAST_OVERLAP) & (correlation >= LEAST_CORRELATION)
        for new in np.flatnonzero(
            alike & (misfit <= MAX_MISFIT) & (abs(shift_db) <= MAX_SHIFT_DB)
        ).tolist():
            cost = misfit[new] ** 2 + shift_db[new] ** 2 / noise[new]
            matches.append(
                (cost, old, int(unknown[new]), float(shift_db[new]), float(correlation[new]))
            )
    taken: set[int] = set()
    for _, old, new, shift, alikeness in sorted(matches):
        if not taken & {old, new}:
            taken |= {old, new}
            yield old, new, shift, alikeness
