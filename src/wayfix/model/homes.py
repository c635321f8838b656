"""Which parts learn from a labelled scan that is added to a site."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Ints, group_ids
from wayfix.core.places import APART_M, nearest, stack
from wayfix.core.scans import Scans
from wayfix.model.gate import UNKNOWN
from wayfix.model.site import Site

PLACES_LOOKED_AT = 16
REACH_M = 10.0  # Further from every place, a position does not tell the part.


class Homes(NamedTuple):
    """Each scan's own part, or `UNKNOWN` for a new one; and (scan, part) pairs for margins."""

    own: Ints
    margins: Ints


def homes(site: Site, labelled: Scans) -> Homes:
    """By the places near its label; failing that by its building, and then by the vote."""
    parts = site.route(labelled) if site.n_parts > 1 else np.zeros(len(labelled), np.intp)
    pairs = {(b, i) for i in range(site.n_parts) for b in set(site.part(i).places.building)}
    if any(building for building, _ in pairs):
        part_of = dict(sorted(pairs, key=lambda pair: pair[1]))
        for row, building in enumerate(labelled.building):
            if building and (building, parts[row]) not in pairs:
                parts[row] = part_of.get(building, UNKNOWN)
    if site.n_parts == 1 or not len(labelled):
        return Homes(parts, np.zeros((0, 2), int))

    near = _parts_near(site, labelled)
    is_near = near != UNKNOWN
    is_overruled = is_near[:, 0] & ~(is_near & (near == parts[:, None])).any(axis=1)
    parts[is_overruled] = near[is_overruled, 0]
    rows, columns = np.nonzero(is_near & (near != parts[:, None]))
    return Homes(parts, np.unique(np.column_stack([rows, near[rows, columns]]), axis=0))


def _parts_near(site: Site, labelled: Scans) -> Ints:
    """For each scan the parts of the places around it, nearest first, padded with `UNKNOWN`."""
    parts = [site.part(index) for index in range(site.n_parts)]
    part_of = np.arange(len(parts)).repeat([len(part.places) for part in parts])
    spacing_m = np.array([part.decoder.spacing_m for part in parts])[part_of]
    building, floor, room, xy_m = (
        np.concatenate([getattr(where, name) for where in (*(p.places for p in parts), labelled)])
        for name in ("building", "floor", "room", "xy_m")
    )
    near = np.full((len(labelled), min(PLACES_LOOKED_AT, len(part_of))), UNKNOWN)
    by_position = labelled.has_position & ~np.isnan(xy_m[: len(part_of)]).all()
    by_room = ~by_position & labelled.room.astype(bool)
    for rows, points in (
        (by_position, stack(np.nan_to_num(xy_m, nan=APART_M), group_ids(building, floor))),
        (by_room, stack(np.zeros_like(xy_m), group_ids(building, floor, room))),
    ):
        places, queries = np.split(points, [len(part_of)])
        distances_m, place = nearest(places, queries[rows], PLACES_LOOKED_AT)
        limits_m = np.minimum(distances_m[:, :1] + spacing_m[place] / 2, REACH_M)
        near[rows] = np.where(distances_m <= limits_m, part_of[place], UNKNOWN)
    return near
