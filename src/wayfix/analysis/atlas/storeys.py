"""What is drawn of a floor: its extent and its rooms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from wayfix.core.arrays import Bools, Floats, Labels


class Storey(NamedTuple):
    """A floor or building of None matches any. `zones` are names with their (n, 2) corners."""

    floor: str | None
    building: str | None
    plan_m: Floats | None = None  # The plan's lower left and upper right corner.
    zones: Sequence[tuple[str, Floats]] = ()

    def holds(self, floors: Labels, buildings: Labels) -> Bools:
        held: Bools = ((floors == self.floor) | (self.floor is None)) & (
            (buildings == self.building) | (self.building is None)
        )
        return held

    def rooms_at(self, xy_m: Floats) -> Labels:
        """The first zone that holds each point, or None."""
        rooms = np.full(len(xy_m), None, object)
        for name, corners_m in reversed(self.zones):
            rooms[Path(corners_m).contains_points(xy_m)] = name
        return rooms
