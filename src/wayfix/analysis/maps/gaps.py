"""Where to survey next: the spots that bring the most floor nearer to a surveyed one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Voronoi

from wayfix.analysis.maps.spaces import OPEN_GROUND_M
from wayfix.analysis.maps.storeys import Storey
from wayfix.core.arrays import Floats, first_rows, group_ids
from wayfix.core.places import nearest, pairwise_m
from wayfix.core.scans import Scans

COVERED_M = 3.0  # A spot this near to a surveyed one needs no visit.
PER_FLOOR, MAX_FLOORS = 5, 100
MAX_CANDIDATES, FINEST_M = 600, 1.0
ENOUGH_ROOM_SCANS = 10


class Suggestion(NamedTuple):
    """Without a position, it asks for more scans anywhere in the room."""

    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    room: str | None


def next_spots(survey: Scans, storeys: Sequence[Storey]) -> list[Suggestion]:
    """The best first: in a floor's zones, else within its plan's walls, else amid its survey."""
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
    if storey.read_plan:
        spaces = storey.read_plan()
        if len(xy_m := spaces.standing_room_m(surveyed_m)):
            return _thinned(xy_m, spaces.step_m.prod())
    return _amid(surveyed_m)


def _thinned(pixels_m: Floats, pixel_m2: float) -> tuple[Floats, float]:
    """In each square of a lattice, the pixel nearest to its middle."""
    step_m = max(np.sqrt(len(pixels_m) * pixel_m2 / MAX_CANDIDATES), FINEST_M)
    from_corner_m = pixels_m - pixels_m.min(axis=0)
    while (squares := group_ids(*(from_corner_m // step_m).T)).max() >= 2 * MAX_CANDIDATES:
        step_m *= 1.5
    off_middle = np.linalg.norm(from_corner_m / step_m % 1 - 0.5, axis=1)
    order = off_middle.argsort(kind="stable")
    chosen = order[first_rows(squares[order])]
    return pixels_m[chosen], len(pixels_m) * pixel_m2 / len(chosen)


def _amid(surveyed_m: Floats) -> tuple[Floats, float]:
    """What the survey surrounds closely. A wider gap may be a courtyard, or between two wings."""
    hull = shapely.MultiPoint(surveyed_m).convex_hull if len(surveyed_m) >= 4 else None
    if not (hull and hull.area > FINEST_M**2):
        return np.zeros((0, 2)), 0
    xy_m, cell_m2 = _lattice(surveyed_m)
    xy_m = xy_m[shapely.contains_xy(hull, *xy_m.T)]
    # The largest empty circles. Joggled, for points in a row. Centred, for map coordinates.
    centres_m = Voronoi(surveyed_m - surveyed_m[0], qhull_options="QJ").vertices + surveyed_m[0]
    radii_m = nearest(surveyed_m, centres_m, 1)[0][:, 0]
    is_wide = radii_m > OPEN_GROUND_M / 2
    centres_m, radii_m = centres_m[is_wide], radii_m[is_wide]
    is_amid = [(np.hypot(*(centres_m - point_m).T) >= radii_m).all() for point_m in xy_m]
    return xy_m[np.array(is_amid, bool)], cell_m2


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
