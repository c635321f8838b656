"""Simulated phones that survey a building or are carried around it."""

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.scans import Scans
from wayfix.simulate.building import Building

# Each phone's offset in dB, and the level below which it hears nothing.
PHONES = np.array([(0, -92), (-4, -90), (3, -94), (-2, -87), (5, -91), (-6, -93)])
STAY_SD_DB = 2.0  # The body and the grip: the same all through a stay.
SCAN_SD_DB = 2.5
MISSED_SHARE = 0.08
SCAN_INTERVAL_S, STAY_INTERVAL_S = 4, 600
EPOCH_S = 1_700_000_000


def survey(
    building: Building, spacing_m: float = 3, scans_per_spot: int = 5, seed: int = 0
) -> Scans:
    """One phone's scans on a grid over every floor."""
    axes = [np.arange(spacing_m / 2, size_m, spacing_m) for size_m in building.size_m]
    floors, x_m, y_m = (
        grid.ravel() for grid in np.meshgrid(np.arange(building.n_floors), *axes, indexing="ij")
    )
    phones = np.zeros(len(floors), int)
    return stays(building, np.column_stack([x_m, y_m]), floors, phones, scans_per_spot, seed)


def traffic(
    building: Building, n_stays: int = 300, scans_per_stay: int = 3, seed: int = 1
) -> Scans:
    """Several phones' scans at random spots, labelled with the truth."""
    rng = np.random.default_rng([seed, 2])
    xy_m = rng.uniform(0, building.size_m, (n_stays, 2))
    floors, phones = (
        rng.integers(building.n_floors, size=n_stays),
        rng.integers(len(PHONES), size=n_stays),
    )
    return stays(building, xy_m, floors, phones, scans_per_stay, seed)


def stays(
    building: Building, xy_m: Floats, floors: Ints, phones: Ints, scans_per_stay: int, seed: int
) -> Scans:
    """Some scans in a row at each of the given spots."""
    rng = np.random.default_rng([seed, 3])
    stay, turn = np.divmod(np.arange(len(xy_m) * scans_per_stay), scans_per_stay)
    offset_db, limit_dbm = PHONES[phones[stay]].T[:, :, None]
    mean_dbm = rng.normal(building.mean_dbm(xy_m, floors), STAY_SD_DB)
    rss_dbm = np.minimum(rng.normal(mean_dbm[stay] + offset_db, SCAN_SD_DB).round(), -10)
    rows, aps = np.nonzero((rss_dbm > limit_dbm) & (rng.random(rss_dbm.shape) > MISSED_SHARE))
    return Scans.from_readings(
        len(stay),
        building.ap_ids,
        rows,
        aps,
        rss_dbm[rows, aps],
        xy_m=xy_m[stay].round(3),
        floor=floors[stay],
        room=building.rooms_at(xy_m, floors)[stay],
        device=[f"phone {phone + 1}" for phone in phones[stay]],
        time_s=EPOCH_S + stay * STAY_INTERVAL_S + turn * SCAN_INTERVAL_S,
    )
