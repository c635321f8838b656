"""What is drawn of a floor: its plan and its rooms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from wayfix.core.arrays import Bools, Floats, Labels, encode

if TYPE_CHECKING:
    from wayfix.analysis.maps.spaces import Spaces


class Storey(NamedTuple):
    """`zones` are names with their (n, 2) corners."""

    floor: str | None
    building: str | None
    read_plan: Callable[[], Spaces] | None = None
    zones: Sequence[tuple[str, Floats]] = ()

    def holds(self, floors: Labels, buildings: Labels) -> Bools:
        """Labels match in any case, and a missing one matches all."""
        return _matching(floors, self.floor) & _matching(buildings, self.building)

    def rooms_at(self, xy_m: Floats) -> Labels:
        """The smallest zone that holds each point, or None."""
        rooms = np.full(len(xy_m), None, object)
        shapes = [(shapely.Polygon(corners_m), name) for name, corners_m in self.zones]
        for shape, name in sorted(shapes, key=lambda pair: -pair[0].area):
            rooms[shapely.intersects_xy(shape, *xy_m.T)] = name
        return rooms


def _matching(labels: Labels, drawn: str | None) -> Bools:
    codes, names = encode(labels)
    matches = [drawn is None or name.casefold() == drawn.casefold() for name in names]
    return np.array([*matches, True])[codes]
