"""A simulated office building and the radio field in it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wayfix.core.arrays import Floats, Ints, Labels

ROOM_WIDTH_M, ROOM_DEPTH_M, CORRIDOR_M, STOREY_M = 6.0, 7.0, 3.0, 3.5
PATH_LOSS_EXPONENT = 2.6
WALL_LOSS_DB, FLOOR_LOSS_DB, FIVE_GHZ_LOSS_DB = 3.0, 13.0, 6.0
SHADOW_SD_DB, SHADOW_LENGTH_M, SHADOW_WAVES = 4.0, 4.0, 24


@dataclass(frozen=True)
class Router:
    """One box. `serial` gives it its addresses, and `shadow` the pattern of its surroundings."""

    serial: int
    shadow: int
    x_m: float
    y_m: float
    floor: int
    power_dbm: float = -36.0  # At one metre.
    n_bands: int = 1

    @property
    def ap_ids(self) -> list[str]:
        stem = self.serial.to_bytes(4).hex(":")
        return [f"02:{stem}:{band:02x}" for band in range(self.n_bands)]


@dataclass(frozen=True)
class Building:
    """Rooms on both sides of a corridor, on floors numbered from 0."""

    rooms_per_side: int
    n_floors: int
    routers: tuple[Router, ...] = ()

    @classmethod
    def office(
        cls, rooms_per_side: int = 8, n_floors: int = 2, routers_per_floor: int = 12, seed: int = 0
    ) -> Building:
        empty, rng = cls(rooms_per_side, n_floors), np.random.default_rng(seed)
        floors = np.repeat(np.arange(n_floors), routers_per_floor).tolist()
        return replace(empty, routers=tuple(empty.new_router(floor, rng) for floor in floors))

    @property
    def size_m(self) -> Floats:
        return np.array([self.rooms_per_side * ROOM_WIDTH_M, 2 * ROOM_DEPTH_M + CORRIDOR_M])

    @property
    def ap_ids(self) -> list[str]:
        return [ap for router in self.routers for ap in router.ap_ids]

    def new_router(self, floor: int, rng: np.random.Generator) -> Router:
        serial, shadow = rng.integers(2**32, size=2).tolist()
        x_m, y_m = rng.uniform(0, self.size_m).tolist()
        return Router(serial, shadow, x_m, y_m, floor, rng.normal(-36, 2), int(rng.integers(1, 3)))

    def with_replaced(self, indices: list[int], seed: int) -> Building:
        """Take these routers down, and put new ones up elsewhere on their floors."""
        rng = np.random.default_rng([seed, 1])
        routers = (
            self.new_router(r.floor, rng) if i in indices else r for i, r in enumerate(self.routers)
        )
        return replace(self, routers=tuple(routers))

    def with_changed(self, index: int, **changes: Any) -> Building:
        """Change fields of one router: a new `serial` renames it, a new `x_m` moves it."""
        routers = (replace(r, **changes) if i == index else r for i, r in enumerate(self.routers))
        return replace(self, routers=tuple(routers))

    def rooms_at(self, xy_m: Floats, floors: Ints) -> Labels:
        columns, sides = _cells(xy_m)
        names = [
            f"corridor {floor}" if side == 1 else f"room {floor}.{2 * column + side // 2 + 1:02}"
            for column, side, floor in zip(columns, sides, floors, strict=True)
        ]
        return np.array(names, object)

    def mean_dbm(self, xy_m: Floats, floors: Ints) -> Floats:
        """(n_points, n_aps) levels, before any phone's quirks and noise."""
        columns, sides = _cells(xy_m)
        levels = []
        for router in self.routers:
            at_m = np.array([[router.x_m, router.y_m]])
            column, side = _cells(at_m)
            walls = abs(sides - side) + abs(columns - column) * ((sides != 1) | (side != 1))
            storeys = abs(floors - router.floor)
            range_m = np.sqrt(((xy_m - at_m) ** 2).sum(axis=1) + (storeys * STOREY_M) ** 2 + 1)
            loss_db = (
                10 * PATH_LOSS_EXPONENT * np.log10(range_m)
                + WALL_LOSS_DB * walls
                + FLOOR_LOSS_DB * storeys
            )
            level_dbm = router.power_dbm - loss_db + _shadow_db(router.shadow, xy_m, floors)
            levels += [level_dbm - band * FIVE_GHZ_LOSS_DB for band in range(router.n_bands)]
        return np.column_stack(levels)


def _cells(xy_m: Floats) -> tuple[Ints, Ints]:
    """Each point's column of rooms, and its side: 0 or 2, or 1 for the corridor."""
    sides = np.digitize(xy_m[:, 1], [ROOM_DEPTH_M, ROOM_DEPTH_M + CORRIDOR_M])
    return (xy_m[:, 0] // ROOM_WIDTH_M).astype(int), sides


def _shadow_db(seed: int, xy_m: Floats, floors: Ints) -> Floats:
    """A smooth random field: a sum of plane waves."""
    rng = np.random.default_rng(seed)
    waves = rng.normal(0, 1 / SHADOW_LENGTH_M, (3, SHADOW_WAVES))
    phases = np.column_stack([xy_m, floors * STOREY_M]) @ waves + rng.uniform(
        0, 2 * np.pi, SHADOW_WAVES
    )
    shadow_db: Floats = SHADOW_SD_DB * np.sqrt(2 / SHADOW_WAVES) * np.cos(phases).sum(axis=1)
    return shadow_db
