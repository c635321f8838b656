"""A square grid over the surveyed area, onto which values known at places are smoothed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wayfix.core.arrays import Floats, Ints, Labels, group_ids
from wayfix.core.places import Places, nearest, stack

MAX_CELLS = 5000
FINEST_M = 0.5
# As shares of the way from a place to its third nearest; the reach just fills a square lattice.
CELL_WIDTH, REACH, BANDWIDTH = 0.45, 0.72, 0.7
NEAR_PLACES = 16


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells near measured places. Places are numbered through all parts, in order."""

    spacing_m: float
    xy_m: Floats
    building: Labels
    floor: Labels
    n_places: int
    near_places: Ints  # (n_cells, up to NEAR_PLACES)
    weights: Floats

    @classmethod
    def around(cls, parts: Sequence[Places]) -> Cells | None:
        """None if no place has a position."""
        xy_m, measured, building, floor = (
            np.concatenate([getattr(places, name) for places in parts])
            for name in ("xy_m", "measured", "building", "floor")
        )
        if not measured.any():
            return None
        rows = np.flatnonzero(measured)
        apart_m = np.concatenate([np.full(len(p), p.neighbour_distance_m(3)) for p in parts])[rows]
        points = stack(xy_m[rows], group_ids(building[rows], floor[rows]))
        spacing_m = FINEST_M * max(round(CELL_WIDTH * float(np.median(apart_m)) / FINEST_M), 1)
        while len(middles := _middles(points, REACH * apart_m, spacing_m)) > MAX_CELLS:
            if spacing_m > np.ptp(xy_m[rows]):  # One cell a floor is still too many.
                middles = middles[:MAX_CELLS]
                break
            spacing_m = FINEST_M * float(np.ceil(1.25 * spacing_m / FINEST_M))
        distances_m, near = nearest(points, middles, NEAR_PLACES)
        bandwidth_m = np.maximum(BANDWIDTH * apart_m[near[:, :1]], spacing_m / 2)
        weights = np.exp(-0.5 * (distances_m / bandwidth_m) ** 2)
        home = rows[near[:, 0]]
        return cls(
            spacing_m, middles[:, :2], building[home], floor[home], len(xy_m), rows[near], weights
        )

    def total(self, places: Ints, values: Floats | None = None) -> Floats:
        """For each cell the sum of values, each at one of `places`, weighted by nearness."""
        sums = np.bincount(places, values, self.n_places)
        totals: Floats = np.vecdot(sums[self.near_places], self.weights)
        return totals


def _middles(points: Floats, reach_m: Floats, spacing_m: float) -> Floats:
    """The middle of each cell that holds a point, or lies within its reach."""
    steps = min(int(reach_m.max() / spacing_m) + 1, 4)
    shifts = np.mgrid[-steps : steps + 1, -steps : steps + 1].reshape(2, -1).T
    xy_m = (points[:, None, :2] // spacing_m + shifts + 0.5) * spacing_m
    gaps_m = np.linalg.norm(xy_m - points[:, None, :2], axis=2)
    point, shift = np.nonzero((gaps_m <= reach_m[:, None]) | ~shifts.any(axis=1))
    return np.unique(np.column_stack([xy_m[point, shift], points[point, 2]]), axis=0)
