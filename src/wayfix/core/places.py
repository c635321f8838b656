"""Places: the candidate answers to which every locator gives probabilities."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, Labels, first_rows, group_ids
from wayfix.core.scans import Scans

MAX_PLACES = 1024  # Bounds the cost of a scan, however large the survey grows.
APART_M = 1e9  # Further than any two points of one floor, in any projection.
LONE_SPACING_M = 3.0  # Stands in for the spacing when no floor has two places.


@dataclass(frozen=True, eq=False)
class Places:
    """Surveyed spots, sorted by building, floor and room.

    A spot known only by its room is not `measured`. It stands at the middle of the room's
    measured spots, or nowhere (NaN) if there are none.
    """

    xy_m: Floats
    measured: Bools
    building: Labels
    floor: Labels
    room: Labels

    @classmethod
    def of(cls, survey: Scans) -> Places:
        """The distinct spots of a survey, thinned evenly to `MAX_PLACES`."""
        spots = survey[first_rows(survey.spot_ids())]
        rooms, measured = group_ids(spots.building, spots.floor, spots.room), spots.has_position
        with np.errstate(invalid="ignore"):
            sums = [np.bincount(rooms, np.nan_to_num(axis)) for axis in spots.xy_m.T]
            middles = np.column_stack(sums) / np.bincount(rooms, measured)[:, None]
        xy_m = np.where(measured[:, None], spots.xy_m, middles[rooms])
        areas = group_ids(rooms, measured)
        kept = _farthest_points(stack(xy_m, areas), max(MAX_PLACES, int(areas.max()) + 1))
        return cls(
            xy_m[kept], measured[kept], spots.building[kept], spots.floor[kept], spots.room[kept]
        )

    def __len__(self) -> int:
        return len(self.xy_m)

    @cached_property
    def level(self) -> Ints:
        """Numbers the floors, counting each building's apart."""
        return group_ids(self.building, self.floor)

    @cached_property
    def points(self) -> Floats:
        """Coordinates in which only the measured places of one floor are near each other."""
        return stack(self.xy_m, np.where(self.measured, self.level, -1 - np.arange(len(self))))

    def neighbour_distance_m(self, rank: int = 1) -> float:
        """The median distance from a place to its `rank`-th nearest on the same floor."""
        points = np.unique(self.points, axis=0)
        distances_m = np.sort(pairwise_m(points, points), axis=1)[:, 1 : rank + 1]
        reached_m = np.where(distances_m < APART_M, distances_m, 0).max(axis=1, initial=0)
        return float(np.median(reached_m[reached_m > 0])) if reached_m.any() else LONE_SPACING_M

    def closeness(self, bandwidth: float) -> Floats:
        """(n, n) a kernel that fades over `bandwidth` times the way to the sixth nearest place."""
        bandwidth_m = bandwidth * self.neighbour_distance_m(rank=6)
        kernel: Floats = np.exp(-np.minimum(pairwise_m(self.points, self.points) / bandwidth_m, 30))
        return kernel

    def index_of(self, scans: Scans) -> Ints:
        """The nearest place with the same building, floor and room as each labelled scan."""
        areas = group_ids(
            *(
                np.concatenate([getattr(self, n), getattr(scans, n)])
                for n in ("building", "floor", "room")
            ),
            np.concatenate([self.measured, scans.has_position]),
        )
        ours, theirs = areas[: len(self)], areas[len(self) :]
        return nearest(stack(self.xy_m, ours), stack(scans.xy_m, theirs), 1)[1][:, 0]


def stack(xy_m: Floats, layers: Ints) -> Floats:
    """Lift positions into layers that are `APART_M` from each other."""
    return np.column_stack([np.nan_to_num(xy_m), layers * APART_M])


def pairwise_m(first: Floats, second: Floats) -> Floats:
    """The distance from each of some points to each of some others."""
    squares = sum(np.subtract.outer(a, b) ** 2 for a, b in zip(first.T, second.T, strict=True))
    distances_m: Floats = np.sqrt(squares)
    return distances_m


def nearest(points: Floats, queries: Floats, count: int) -> tuple[Floats, Ints]:
    """Distances to, and indices of, up to `count` nearest points for each query."""
    from scipy.spatial import KDTree  # Slow to import, and locating never needs it.

    distances_m, indices = KDTree(points).query(queries, range(1, min(count, len(points)) + 1))
    return distances_m, indices


def _farthest_points(points: Floats, count: int) -> Ints:
    if len(points) <= count:
        return np.arange(len(points))
    chosen, gaps_m = [0], np.full(len(points), np.inf)
    # On a regular grid most gaps tie. Taken in order, they would leave the far end coarser.
    luck = 1 + 1e-6 * np.random.default_rng(0).random(len(points))
    for _ in range(count - 1):
        gaps_m = np.minimum(gaps_m, pairwise_m(points[chosen[-1:]], points)[0])
        chosen.append(int((gaps_m * luck).argmax()))
    return np.sort(chosen)


def complete_labels(survey: Scans) -> Scans:
    """Fill in the floors, buildings and rooms that follow from the labels of other scans."""
    position = np.where(survey.has_position, group_ids(*survey.xy_m.T), -1)
    room = np.where(survey.room.astype(bool), group_ids(survey.room), -1)
    building = _inherit(_inherit(survey.building, room), np.zeros(len(survey), int))
    floor = _inherit(_inherit(survey.floor, room), group_ids(building))
    spot = np.where(position >= 0, group_ids(building, floor, position), -1)
    return replace(survey, building=building, floor=floor, room=_inherit(survey.room, spot))


def _inherit(labels: Labels, groups: Ints) -> Labels:
    """Give unlabelled rows their group's label, if it has just one. Group -1 is no group."""
    known = labels.astype(bool)
    if known.all() or not known.any():
        return labels
    donors = np.flatnonzero(known & (groups >= 0))
    donors = donors[first_rows(group_ids(groups[donors], labels[donors]))]
    label_of = np.full(groups.max() + 2, None, object)
    label_of[groups[donors]] = labels[donors]
    label_of[np.bincount(groups[donors], minlength=len(label_of)) != 1] = None
    return np.where(known, labels, label_of[groups])
