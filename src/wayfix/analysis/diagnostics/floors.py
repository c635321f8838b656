"""Each floor's signal map and Cramér-Rao bound."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wayfix.analysis.bounds import PathLoss, best_new_spot, bound_m, fitted_information
from wayfix.analysis.bounds.fields import NewSpot
from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.core.arrays import Floats, Ints, first_rows, group_ids, split_rows
from wayfix.core.locator import Training
from wayfix.core.names import floor_name, natural_order
from wayfix.core.places import Places
from wayfix.core.scans import Scans
from wayfix.core.signal_map import SignalMap
from wayfix.core.witnesses import router_ids

MAPPED_SHARE = 0.15  # Where it is heard less often, an access point's map is blank.


class Bound(NamedTuple):
    """The least root mean square error of an unbiased fix from one scan, at measured places."""

    xy_m: Floats
    bound_m: Floats
    noise_db: float
    new_spot: NewSpot


@dataclass(frozen=True, eq=False)
class Floor:
    """`level_dbm` is (n_aps, n_places), for the access points heard here; NaN out of range."""

    name: str
    places: Places
    ap_ids: tuple[str, ...]
    level_dbm: Floats
    bound: Bound | None


def training_of(scans: Scans) -> Training:
    """Some of a survey, on its own places and access points."""
    scans, places = scans.on_aps(scans.heard_aps()), Places.of(scans)
    return Training(scans, places, places.index_of(scans))


def floors_of(survey: Scans) -> list[Floor]:
    floors = []
    for rows in split_rows(group_ids(survey.building, survey.floor)):
        training = training_of(survey[rows])
        signals = SignalMap.of(training)
        level_dbm = np.where(signals.heard_share >= MAPPED_SHARE, signals.level_dbm, np.nan)
        name = floor_name(survey.building[rows[0]], survey.floor[rows[0]])
        ap_ids = training.scans.ap_ids
        floors.append(Floor(name, training.places, ap_ids, level_dbm, _bound(training)))
    return sorted(floors, key=lambda floor: natural_order(floor.name))


def loudest_floors(floors: list[Floor]) -> dict[str, tuple[Floor, Floats]]:
    """For each access point, the floor on which it peaks, and its levels there."""
    maps = [
        (np.nan_to_num(levels_dbm, nan=-np.inf).max(), ap, floor, levels_dbm)
        for floor in floors
        for ap, levels_dbm in zip(floor.ap_ids, floor.level_dbm, strict=True)
    ]
    maps.sort(key=lambda entry: entry[0])
    return {ap: (floor, levels_dbm) for _, ap, floor, levels_dbm in maps}


def _bound(training: Training) -> Bound | None:
    measured = training.select(training.scans.has_position)
    if not len(measured.scans):
        return None
    scans, at = measured.scans, group_ids(measured.place_index)
    xy_m, pooled = training.places.xy_m[measured.place_index[first_rows(at)]], Pooled.of(scans, at)
    routers: Ints = router_ids(scans)
    # The networks of one router fade together, so they share one vote.
    weights = pooled.readings.dense(pooled.share) / np.bincount(routers)[routers]
    levels_dbm = pooled.readings.dense(pooled.mean_dbm, np.nan)
    fitted = fitted_information(xy_m, levels_dbm, weights, pooled.typical_sd_db)
    if fitted is None:
        return None
    new_spot = best_new_spot(fitted.information, xy_m, fitted.noise_db, PathLoss())
    return Bound(xy_m, bound_m(fitted.information), fitted.noise_db, new_spot)
