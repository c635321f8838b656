"""Areas that have drifted so far from their survey that a short new one would help."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import group_ids, split_rows
from wayfix.core.places import Places, pairwise_m
from wayfix.core.readings import loudness
from wayfix.drift.knowledge import Knowledge, State

LEAST_REMAINING = 0.25  # The share of the surveyed signal below which an area is stale.
REPAIR_REACH_M = 5.0  # A labelled scan vouches for the places this near.


class Area(NamedTuple):
    """`bounds_m` is (least x, least y, greatest x, greatest y), if the survey has coordinates."""

    building: str | None
    floor: str | None
    rooms: list[str]
    bounds_m: list[float] | None
    remaining_share: float


def stale_areas(knowledge: Knowledge, places: Places) -> list[Area]:
    """At most one area per floor."""
    scans = knowledge.scans
    if knowledge.knows.all() and (knowledge.state == State.ACTIVE).all():
        return []
    power = loudness(scans.rss_dbm) ** 2 * knowledge.surveyed[scans.scan_index]
    alive = knowledge.current & (knowledge.state == State.ACTIVE)[scans.ap_index]
    shape = len(places), len(knowledge.knows)
    cells = np.ravel_multi_index((places.index_of(scans), knowledge.epoch), shape)[scans.scan_index]
    kept, total = (
        np.bincount(cells, p, shape[0] * shape[1]).reshape(shape) for p in (power * alive, power)
    )
    near = pairwise_m(places.points, places.points) <= REPAIR_REACH_M
    remaining = (near @ kept / (near @ total + 1e-9)).max(axis=1)

    stale, areas = np.flatnonzero(remaining < LEAST_REMAINING), []
    for rows in split_rows(group_ids(places.level[stale])):
        ours = stale[rows]
        xy_m = places.xy_m[ours][places.measured[ours]]
        bounds_m = (
            np.concatenate([xy_m.min(axis=0), xy_m.max(axis=0)]).tolist() if len(xy_m) else None
        )
        rooms = sorted(set(places.room[ours]) - {None})
        areas.append(
            Area(
                places.building[ours[0]],
                places.floor[ours[0]],
                rooms,
                bounds_m,
                float(remaining[ours].mean()),
            )
        )
    return areas
