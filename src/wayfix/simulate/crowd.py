"""Simulated people who go from room to room, by the doors, the corridors and the stairs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wayfix.core.scans import Scans
from wayfix.simulate import layout, people
from wayfix.simulate.building import CORRIDOR_M, ROOM_DEPTH_M, ROOM_WIDTH_M, Building
from wayfix.simulate.layout import DOOR_INSET_M, Point, Room

SPEED_M_S = (0.9, 1.4)
PAUSE_S = (15, 70)
WALL_CLEARANCE_M = 0.6
OTHER_FLOOR_SHARE = 0.1  # Of the trips.
CART_ONE_IN = 6


class Whereabouts(NamedTuple):
    x_m: float
    y_m: float
    floor: int


class Crowd:
    """Some devices, each carried by one person. They all scan every `interval_s`."""

    def __init__(self, building: Building, size: int, interval_s: float, seed: int = 0) -> None:
        self.names = _names(size)
        self._rng = np.random.default_rng([seed, 4])
        self._walks = [
            wander(building, index % building.n_floors, interval_s, rng)
            for index, rng in enumerate(self._rng.spawn(size))
        ]

    def step(self, building: Building, time_s: float) -> Scans:
        """Move on by one interval, and scan the building as it is now. Labelled with the truth."""
        x_m, y_m, floors = map(np.array, zip(*map(next, self._walks), strict=True))
        phones, seed = np.arange(len(floors)) % len(people.PHONES), int(self._rng.integers(2**32))
        scans = people.stays(building, np.column_stack([x_m, y_m]), floors, phones, 1, seed)
        return scans.with_labels(device=self.names, time_s=time_s)


def wander(
    building: Building, floor: int, interval_s: float, rng: np.random.Generator
) -> Iterator[Whereabouts]:
    """Where one person is after each interval, for ever."""
    rooms = [layout.offices(building, level) for level in range(building.n_floors)]
    stride_m = rng.uniform(*SPEED_M_S) * interval_s
    room = rooms[floor][rng.integers(len(rooms[floor]))]
    spot = _spot_in(room, rng)
    pause_s = rng.uniform(0, PAUSE_S[1] / 2)  # So that a crowd does not all set off together.
    while True:
        yield from [Whereabouts(*spot, room.floor)] * math.ceil(pause_s / interval_s)
        if rng.random() < OTHER_FLOOR_SHARE:
            floor = int(rng.integers(building.n_floors))
        goal = rooms[floor][rng.integers(len(rooms[floor]))]
        goal_spot, lane_m = _spot_in(goal, rng), rng.uniform(0.25, 0.75) * CORRIDOR_M
        leaving, entering = _way_out(room, spot, lane_m), _way_out(goal, goal_spot, lane_m)[::-1]
        if goal == room:
            legs = [([spot, goal_spot], floor)]
        elif goal.floor == room.floor:
            legs = [(leaving + entering, floor)]
        else:
            stairs = layout.stairs(building)
            legs = [([*leaving, stairs], room.floor), ([stairs, *entering], floor)]
        for path, level in legs:
            yield from (Whereabouts(*at, level) for at in _strides(path, stride_m))
        room, spot, pause_s = goal, goal_spot, rng.uniform(*PAUSE_S)


def _names(size: int) -> list[str]:
    carts = size // CART_ONE_IN
    return [f"Badge {n + 1}" for n in range(size - carts)] + [f"Cart {n + 1}" for n in range(carts)]


def _spot_in(room: Room, rng: np.random.Generator) -> Point:
    far_m = np.array([ROOM_WIDTH_M, ROOM_DEPTH_M]) - WALL_CLEARANCE_M
    return room.from_door_wall(*rng.uniform(WALL_CLEARANCE_M, far_m).tolist())


def _way_out(room: Room, spot: Point, lane_m: float) -> list[Point]:
    """Straight through the door, to a lane this far from the corridor's south wall."""
    inside = room.from_door_wall(DOOR_INSET_M, WALL_CLEARANCE_M)
    return [spot, inside, (inside[0], ROOM_DEPTH_M + lane_m)]


def _strides(path: list[Point], stride_m: float) -> Iterator[Point]:
    points = np.array(path)
    walked_m = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    steps_m = np.arange(stride_m, walked_m[-1], stride_m)
    x_m, y_m = (np.interp(steps_m, walked_m, axis).tolist() for axis in points.T)
    return zip(x_m, y_m, strict=True)
