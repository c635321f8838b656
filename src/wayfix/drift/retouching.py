"""Following small changes: the survey's levels are nudged towards what recent scans heard."""

from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Bools
from wayfix.core.locator import Training
from wayfix.core.signal_map import SignalMap

# Estimated places are too rough for the map's detail, but good for its slopes.
BANDWIDTH = 1.0  # In distances to the sixth nearest place.
PRIOR_READINGS = 20  # That nothing changed counts as this many.
USUAL_OFF_DB = 1.0
MAX_RESIDUAL_DB = 12.0


def retouched(training: Training, surveyed: Bools, recent: Bools) -> Training:
    """Add to the `surveyed` scans how far the `recent` ones around them are off their map."""
    recent = recent & training.scans.has_position
    if not recent.any():
        return training
    scans, later = training.scans, training.select(recent)
    signals = SignalMap.of(training.select(surveyed))
    scan, ap, rss_dbm = later.scans.scan_index, later.scans.ap_index, later.scans.rss_dbm
    place = later.place_index[scan]
    weights, residuals_db = signals.heard_share[ap, place], rss_dbm - signals.level_dbm[ap, place]
    phones_db = np.bincount(scan, weights * residuals_db)[scan] / np.bincount(scan, weights)[scan]
    residuals_db = np.clip(residuals_db - phones_db, -MAX_RESIDUAL_DB, MAX_RESIDUAL_DB)

    kernel = training.places.closeness(BANDWIDTH)
    sums_db, counts = (
        later.sums_by_place(values) @ kernel for values in (weights * residuals_db, weights)
    )
    change_db = sums_db / (counts + PRIOR_READINGS)
    # Errors in the places leave every access point a little off, so only the excess counts.
    mean_db2 = np.vecdot(change_db**2, counts) / (counts.sum(axis=1) + 1e-9)
    change_db *= np.maximum(1 - USUAL_OFF_DB**2 / (mean_db2[:, None] + 1e-9), 0)
    nudges_db = change_db[scans.ap_index, training.place_index[scans.scan_index]]
    rss_dbm = scans.rss_dbm + (nudges_db * surveyed[scans.scan_index]).astype(np.float32)
    return replace(training, scans=replace(scans, rss_dbm=np.minimum(rss_dbm, -1)))
