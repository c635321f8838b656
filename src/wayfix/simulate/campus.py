"""A simulated campus: rows of buildings that hear their neighbours. Or one great hall."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, blocks, group_ids, offsets_of, ranges, split_rows
from wayfix.core.scans import Scans
from wayfix.simulate import building, people

CLUTTER_DB_PER_M = 0.5  # Inner walls and furniture, evened out.
OUTER_WALL_DB = 5.0
WAVES = 8  # In each router's shadows.
REACH_M, FAINTEST_DBM = 50.0, -98.0  # No phone hears beyond these.


class Routers(NamedTuple):
    """Each has two bands, so router i is access points 2i and 2i + 1."""

    home: Ints
    floor: Ints
    xy_m: Floats
    power_dbm: Floats
    waves: Floats


@dataclass(frozen=True)
class Campus:
    """Like buildings in one frame of coordinates, named "B1", "B2" and so on.

    By default each has 200 access points, and its survey 10,000 scans at 300 spots. After
    `renewed_share` of the routers were replaced, the new ones stand elsewhere on their floors.
    """

    n_buildings: int = 100
    n_floors: int = 5
    size_m: tuple[float, float] = (60, 16)
    routers_per_floor: int = 20
    gap_m: float = 12
    renewed_share: float = 0
    seed: int = 0

    @cached_property
    def corners_m(self) -> Floats:
        """Each building's south-west corner."""
        cells = np.divmod(np.arange(self.n_buildings), ceil(sqrt(self.n_buildings)))
        corners_m: Floats = np.column_stack(cells) * np.add(self.size_m, float(self.gap_m))
        return corners_m

    @cached_property
    def ap_ids(self) -> tuple[str, ...]:
        serials = np.arange(len(self._renewed)) + (self._renewed << 24)
        stems = (serial.to_bytes(4).hex(":") for serial in serials.tolist())
        return tuple(f"02:{stem}:{band:02}" for stem in stems for band in range(2))

    def survey(self, scans_per_building: int = 10_000, spacing_m: float = 4) -> Scans:
        """Rounds of a grid, five scans a visit, each round with another phone."""
        axes = (np.arange(spacing_m / 2, size_m, spacing_m) for size_m in self.size_m)
        grid = np.stack(np.meshgrid(np.arange(self.n_floors), *axes, indexing="ij")).reshape(3, -1)
        homes, visits = np.divmod(
            np.arange(self.n_buildings * (n_visits := scans_per_building // 5)), n_visits
        )
        rounds, spots = np.divmod(visits, grid.shape[1])
        xy_m, floors = self.corners_m[homes] + grid[1:, spots].T, grid[0, spots].astype(int)
        return self.stays(xy_m, floors, rounds % len(people.PHONES), 5, seed=0)

    def traffic(self, n_stays: int, scans_per_stay: int = 1, seed: int = 1) -> Scans:
        """Several phones' scans at random spots of all buildings, labelled with the truth."""
        rng = np.random.default_rng([seed, 2])
        homes, floors, phones = (
            rng.integers(n, size=n_stays)
            for n in (self.n_buildings, self.n_floors, len(people.PHONES))
        )
        xy_m = self.corners_m[homes] + rng.uniform(0, self.size_m, (n_stays, 2))
        return self.stays(xy_m, floors, phones, scans_per_stay, seed)

    def stays(
        self, xy_m: Floats, floors: Ints, phones: Ints, scans_per_stay: int, seed: int
    ) -> Scans:
        """Some scans in a row at each spot. One outdoors is labelled with the nearest building."""
        rng, homes, pieces = np.random.default_rng([seed, 3]), self._nearest(xy_m), []
        areas = split_rows(group_ids(homes, *(xy_m - self.corners_m[homes]).T // (2 * REACH_M)))
        for rows in areas:
            stay, ap, mean_dbm = self._audible(xy_m[rows], floors[rows], homes[rows[0]])
            pieces.append(_heard(stay, ap, mean_dbm, phones[rows], scans_per_stay, rng))
        counts, aps, levels_dbm = zip(*pieces, strict=True)
        stay, turn = np.divmod(np.arange(len(xy_m) * scans_per_stay), scans_per_stay)
        # Heard area by area, and now put back in the order of the stays.
        rows_of = [
            ranges(rows * scans_per_stay, np.full_like(rows, scans_per_stay)) for rows in areas
        ]
        n_heard = np.concatenate(counts)[np.argsort(np.concatenate(rows_of))]
        offsets = offsets_of(n_heard)
        ap_index, rss_dbm = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        for rows, some_aps, some_dbm in zip(rows_of, aps, levels_dbm, strict=True):
            readings = ranges(offsets[rows], n_heard[rows])
            ap_index[readings], rss_dbm[readings] = some_aps, some_dbm
        time_s = people.EPOCH_S + stay * people.STAY_INTERVAL_S + turn * people.SCAN_INTERVAL_S
        return Scans(
            self.ap_ids,
            offsets,
            ap_index,
            rss_dbm,
            xy_m[stay].round(3),
            time_s.astype(float),
            floor=np.array([str(n) for n in range(self.n_floors)], object)[floors[stay]],
            building=np.array([f"B{n + 1}" for n in range(self.n_buildings)], object)[homes[stay]],
            room=np.full(len(stay), None),
            device=np.array([f"phone {n + 1}" for n in range(len(people.PHONES))], object)[
                phones[stay]
            ],
            visit=np.full(len(stay), None),
        )

    @cached_property
    def _renewed(self) -> Ints:
        n_routers = self.n_buildings * self.n_floors * self.routers_per_floor
        draws = np.random.default_rng([self.seed, 1]).random(n_routers)
        return (draws < self.renewed_share).astype(int)

    @cached_property
    def _routers(self) -> Routers:
        rng, index = np.random.default_rng(self.seed), np.arange(len(self._renewed))
        homes, floors = np.divmod(index // self.routers_per_floor, self.n_floors)
        both, chosen = (2, len(index)), (self._renewed, index)  # The first router, or its heir.
        waves = rng.normal(0, 1 / building.SHADOW_LENGTH_M, (*both, 4, WAVES))
        waves[:, :, 3] = rng.uniform(0, 2 * np.pi, (*both, WAVES))
        return Routers(
            homes,
            floors,
            self.corners_m[homes] + rng.uniform(0, self.size_m, (*both, 2))[chosen],
            rng.normal(-38, 2, both)[chosen],
            waves[chosen].astype(np.float32),
        )

    def _nearest(self, xy_m: Floats) -> Ints:
        middles_m = self.corners_m + np.divide(self.size_m, 2)
        beyond_m = (
            np.maximum(abs(xy_m[rows, None] - middles_m) - np.divide(self.size_m, 2), 0)
            for rows in blocks(len(xy_m))
        )
        return np.concatenate([np.vecdot(gaps, gaps).argmin(axis=1) for gaps in beyond_m])

    def _audible(self, xy_m: Floats, floors: Ints, home: int) -> tuple[Ints, Ints, Floats]:
        """The point, access point and mean level of all that might be heard in one small area."""
        routers, inside_m = self._routers, xy_m - self.corners_m[home]
        near = (routers.xy_m > xy_m.min(0) - REACH_M) & (routers.xy_m < xy_m.max(0) + REACH_M)
        near = np.flatnonzero(near.all(axis=1))
        indoors = ((inside_m >= 0) & (inside_m <= self.size_m)).all(axis=1)[:, None]
        walls = np.where(indoors, 2 * (routers.home[near] != home), 1)
        storeys = abs(floors[:, None] - routers.floor[near])
        east_m, north_m = (xy_m[:, [axis]] - routers.xy_m[near, axis] for axis in range(2))
        range_m = np.sqrt(east_m**2 + north_m**2 + (storeys * building.STOREY_M) ** 2 + 1)
        mean_dbm = routers.power_dbm[near] - (
            10 * building.PATH_LOSS_EXPONENT * np.log10(range_m)
            + CLUTTER_DB_PER_M * np.maximum(range_m - self.gap_m * walls / 2, 0)
            + OUTER_WALL_DB * walls
            + building.FLOOR_LOSS_DB * storeys
        )
        point, column = np.nonzero(mean_dbm > FAINTEST_DBM)
        at = np.column_stack([xy_m, floors * building.STOREY_M, np.ones(len(floors))])
        phases = np.einsum("pi,piw->pw", at.astype(np.float32)[point], routers.waves[near[column]])
        shadow_db = building.SHADOW_SD_DB * sqrt(2 / WAVES) * np.cos(phases).sum(axis=1)
        bands_dbm = (mean_dbm[point, column] + shadow_db)[:, None] - [0, building.FIVE_GHZ_LOSS_DB]
        return point.repeat(2), np.add.outer(2 * near[column], range(2)).ravel(), bands_dbm.ravel()


def _heard(
    stay: Ints, ap: Ints, mean_dbm: Floats, phones: Ints, n_turns: int, rng: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """How many access points each scan hears, which, and at what level."""
    n_audible = np.bincount(stay, minlength=len(phones))
    counts = n_audible.repeat(n_turns)
    chosen = ranges(offsets_of(n_audible)[:-1].repeat(n_turns), counts)
    offset_db, limit_dbm = people.PHONES[phones[stay]].T
    stay_dbm = rng.normal(mean_dbm + offset_db, people.STAY_SD_DB)
    rss_dbm = np.minimum(rng.normal(stay_dbm[chosen], people.SCAN_SD_DB).round(), -10)
    heard = (rss_dbm > limit_dbm[chosen]) & (rng.random(len(chosen)) > people.MISSED_SHARE)
    n_heard = np.diff(offsets_of(heard.astype(np.int64))[offsets_of(counts)])
    return n_heard, ap[chosen[heard]].astype(np.int32), rss_dbm[heard].astype(np.float32)
