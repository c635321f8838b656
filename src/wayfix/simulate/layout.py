"""The rooms, doors and stairs of the simulated building, for walking in it and drawing it."""

from typing import NamedTuple

import numpy as np

from wayfix.simulate.building import CORRIDOR_M, ROOM_DEPTH_M, ROOM_WIDTH_M, Building

Point = tuple[float, float]

DOOR_WIDTH_M, DOOR_INSET_M = 1.0, 1.1  # The inset is from the room's west wall to the middle.
CORRIDOR_Y_M = ROOM_DEPTH_M + CORRIDOR_M / 2
STAIRS_LENGTH_M = 2.7  # They fill the east end of the corridor.


class Room(NamedTuple):
    """A rectangle. The corridor is one too, and has no door."""

    name: str
    floor: int
    west_m: float
    south_m: float
    east_m: float
    north_m: float

    @property
    def corners(self) -> list[Point]:
        _, _, west, south, east, north = self
        return [(west, south), (east, south), (east, north), (west, north)]

    @property
    def inwards(self) -> int:
        """Which way y runs from the door into the room."""
        return 1 if self.south_m > CORRIDOR_Y_M else -1

    def from_door_wall(self, along_m: float, depth_m: float) -> Point:
        """The point this far east of the west wall, and this deep into the room."""
        return self.west_m + along_m, CORRIDOR_Y_M + self.inwards * (CORRIDOR_M / 2 + depth_m)


def offices(building: Building, floor: int) -> list[Room]:
    return [
        _named(building, floor, west_m, south_m, west_m + ROOM_WIDTH_M, south_m + ROOM_DEPTH_M)
        for west_m in (np.arange(building.rooms_per_side) * ROOM_WIDTH_M).tolist()
        for south_m in (0.0, ROOM_DEPTH_M + CORRIDOR_M)
    ]


def corridor(building: Building, floor: int) -> Room:
    east_m = float(building.size_m[0])
    return _named(building, floor, 0.0, ROOM_DEPTH_M, east_m, ROOM_DEPTH_M + CORRIDOR_M)


def stairs(building: Building) -> Point:
    return float(building.size_m[0]) - STAIRS_LENGTH_M / 2, CORRIDOR_Y_M


def _named(building: Building, floor: int, *bounds_m: float) -> Room:
    middle_m = np.reshape(bounds_m, (2, 2)).mean(axis=0, keepdims=True)
    return Room(building.rooms_at(middle_m, np.array([floor]))[0], floor, *bounds_m)
