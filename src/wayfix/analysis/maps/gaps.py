"""Where to survey next: the spots that bring the most floor nearer to a surveyed one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import Delaunay

from wayfix.analysis.maps.storeys import Storey
from wayfix.core.arrays import Floats, first_rows, group_ids
from wayfix.core.places import nearest, pairwise_m
from wayfix.core.scans import Scans

COVERED_M = 3.0  # A spot this near to a surveyed one needs no visit.
PER_FLOOR, MAX_FLOORS = 5, 100
MAX_CANDIDATES, FINEST_M = 600, 1.0
PLAN_MARGIN = 0.05  # Of each side: a plan's edge is mostly blank paper.
ENOUGH_ROOM_SCANS = 10


class Suggestion(NamedTuple):
    """Without a position, it asks for more scans anywhere in the room."""

    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    room: str | None


def next_spots(survey: Scans, storeys: Sequence[Storey]) -> list[Suggestion]:
    """The best first: inside the zones if a floor has any, else its plan, else its survey."""
    rows = np.flatnonzero(survey.has_position)
    xy_m, floors, buildings = survey.xy_m[rows], survey.floor[rows], survey.building[rows]
    undrawn = np.ones(len(rows), bool)
    for storey in storeys:
        undrawn &= ~storey.holds(floors, buildings)
    firsts = np.flatnonzero(undrawn)[first_rows(group_ids(buildings[undrawn], floors[undrawn]))]
    every = [*storeys, *(Storey(floors[row], buildings[row]) for row in firsts)][:MAX_FLOORS]
    scored = [
        pair
        for storey in every
        for pair in _on_storey(storey, xy_m[storey.holds(floors, buildings)])
    ]
    return [spot for _, spot in sorted(scored, key=lambda pair: -pair[0])] + _thin_rooms(survey)


def _on_storey(storey: Storey, surveyed_m: Floats) -> Iterator[tuple[float, Suggestion]]:
    surveyed_m = np.unique(surveyed_m, axis=0)
    xy_m, cell_m2 = _candidates(storey, surveyed_m)
    if not len(xy_m):
        return
    apart_m, rooms = pairwise_m(xy_m, xy_m), storey.rooms_at(xy_m)
    gaps_m = np.full(len(xy_m), apart_m.max() + 2 * COVERED_M)
    if len(surveyed_m):
        gaps_m = np.minimum(gaps_m, nearest(surveyed_m, xy_m, 1)[0][:, 0])
    visited = set(storey.rooms_at(surveyed_m)) | {None}
    for _ in range(PER_FLOOR):
        # Scans from behind a wall do not cover a room.
        needs_m = gaps_m + COVERED_M * np.array([room not in visited for room in rooms])
        gains = np.maximum(needs_m - apart_m, 0).sum(axis=1) * (needs_m > COVERED_M)
        if not gains[best := gains.argmax()]:
            return
        x_m, y_m = xy_m[best].round(2).tolist()
        yield (
            gains[best] * cell_m2,
            Suggestion(x_m, y_m, storey.floor, storey.building, rooms[best]),
        )
        gaps_m = np.minimum(gaps_m, apart_m[best])
        visited.add(rooms[best])


def _candidates(storey: Storey, surveyed_m: Floats) -> tuple[Floats, float]:
    """Points spread over the area to cover, and the area that each stands for."""
    if storey.zones:
        xy_m, cell_m2 = _lattice(np.concatenate([corners for _, corners in storey.zones]))
        middles_m = [corners.mean(axis=0) for _, corners in storey.zones]  # For the small rooms.
        xy_m = np.vstack([xy_m, *middles_m[:MAX_CANDIDATES]])
        return xy_m[storey.rooms_at(xy_m).astype(bool)], cell_m2
    if storey.plan_m is not None:
        margin_m = PLAN_MARGIN * np.ptp(storey.plan_m, axis=0)
        return _lattice(storey.plan_m + np.array([margin_m, -margin_m]))
    if len(surveyed_m) < 4:
        return np.zeros((0, 2)), 0
    xy_m, cell_m2 = _lattice(surveyed_m)
    # Joggled, since a survey along one corridor is a line. Centred, for map coordinates.
    mesh = Delaunay(surveyed_m - surveyed_m[0], qhull_options="QJ")
    return xy_m[mesh.find_simplex(xy_m - surveyed_m[0]) >= 0], cell_m2


def _lattice(points_m: Floats) -> tuple[Floats, float]:
    """Over the box that holds the points."""
    least_m, size_m = points_m.min(axis=0), np.ptp(points_m, axis=0)
    step_m = max(np.sqrt(size_m.prod() / MAX_CANDIDATES), size_m.max() / MAX_CANDIDATES, FINEST_M)
    counts = np.maximum(size_m // step_m, 1).astype(int)
    steps = np.indices(counts.tolist()).reshape(2, -1).T + 0.5
    return least_m + steps * size_m / counts, float(step_m**2)


def _thin_rooms(survey: Scans) -> list[Suggestion]:
    """Rooms that are known only by name, from few scans; the fewest first."""
    measured = {None, *survey.room[survey.has_position]}
    rows = np.flatnonzero([room not in measured for room in survey.room])
    ids = group_ids(survey.building[rows], survey.floor[rows], survey.room[rows])
    counts, firsts = np.bincount(ids), rows[first_rows(ids)]
    thin = [firsts[i] for i in np.argsort(counts, kind="stable") if counts[i] < ENOUGH_ROOM_SCANS]
    return [
        Suggestion(None, None, survey.floor[row], survey.building[row], survey.room[row])
        for row in thin[:PER_FLOOR]
    ]
