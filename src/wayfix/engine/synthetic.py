"""An endless stream of scans that the survey might have held."""

import numpy as np

from wayfix.core.arrays import Floats, Ints, first_rows, group_ids, offsets_of
from wayfix.core.locator import Training
from wayfix.core.places import APART_M, nearest
from wayfix.core.readings import Readings
from wayfix.engine.field import Field
from wayfix.engine.recipes import Recipe

BLENDED_SHARE = 0.7
LONE_MOVED_SHARE = 0.6
STEP_SD = 0.5  # Of a move along each axis, in ways to the sixth nearest place.
NOISE_SD_DB = 2.0
PIVOT_DBM = -70.0  # The level that a phone's gain leaves as it is.
DEAF_DBM = (-95.0, -75.0)  # The range of the limit below which a deaf phone hears nothing.
BUMP_PLACES = 24
MAX_SPOTS_PER_PLACE = 8  # Bounds the table of neighbours.


class Synthesiser:
    """Blends scans of nearby spots or moves one, then imitates another phone on another day."""

    def __init__(self, training: Training, recipe: Recipe, rng: np.random.Generator) -> None:
        self.recipe, self.rng = recipe, rng
        self.scans, places = training.scans, training.places
        spots = group_ids(training.place_index, *self.scans.xy_m.T)
        self.spot_rows = np.argsort(spots, kind="stable")
        self.spot_counts = np.bincount(spots)
        self.spot_starts = offsets_of(self.spot_counts)
        firsts = first_rows(spots)
        self.points, self.place_points = training.points[firsts], places.points

        # Every place is as likely as any other: people do not stand where the surveyor lingered.
        spot_places, chances = training.place_index[firsts], np.sqrt(self.spot_counts)
        chances /= np.bincount(spot_places, chances)[spot_places]
        self.spot_chances = chances / chances.sum()
        spots_per_place = min(len(firsts) / len(np.unique(spot_places)), MAX_SPOTS_PER_PLACE)
        distances_m, near = nearest(
            self.points, self.points, round(recipe.neighbours * spots_per_place) + 1
        )
        self.neighbours = np.where(distances_m < APART_M, near, near[:, :1])
        self.near_places = nearest(places.points, self.points, BUMP_PLACES)[1]
        self.bump_m = recipe.bump_spacings * training.decoder.spacing_m
        self.field, self.spot_places = Field.of(training), spot_places
        # A network would learn a lone scan's noise as a mark of its spot.
        self.move_chances = np.maximum(recipe.moved_share, LONE_MOVED_SHARE / self.spot_counts**0.5)
        self.step_sd_m = STEP_SD * places.neighbour_distance_m(rank=6)

    def draw(self, count: int) -> tuple[Readings, Ints, Floats]:
        """Readings of `count` scans, and for each some places and their target probabilities."""
        rng = self.rng
        first = rng.choice(len(self.points), count, p=self.spot_chances)
        n_near = self.neighbours.shape[1]
        second = self.neighbours[first, rng.integers(min(1, n_near - 1), n_near, size=count)]
        moved = self._uniform(count) < self.move_chances[first]
        fraction = self._uniform(count) * ((self._uniform(count) < BLENDED_SHARE) & ~moved)
        steps_m = self._normal(2 * count).reshape(count, 2) * moved[:, None] * self.step_sd_m
        readings = self._blend(first, second, fraction)
        luck = self._uniform(len(readings.ap))
        readings = self._distort(self.field.moved(readings, self.spot_places[first], steps_m, luck))

        points = self.points[first] + fraction[:, None] * (self.points[second] - self.points[first])
        points[:, :2] += steps_m
        places = self.near_places[np.where(fraction < 0.5, first, second)]
        gaps_m = self.place_points[places] - points[:, None]
        exponents = np.einsum("ijk,ijk->ij", gaps_m, gaps_m) / (2 * self.bump_m**2)
        exponents -= exponents.min(axis=1, keepdims=True)
        bumps = np.exp(-np.minimum(exponents, 20), dtype=np.float32)
        return readings, places, bumps / bumps.sum(axis=1, keepdims=True)

    def _blend(self, first: Ints, second: Ints, fraction: Floats) -> Readings:
        """Interpolate what both scans heard; keep the rest by the share of the scan it is in."""
        ours, theirs = self._pick(first), self._pick(second)
        n_aps = len(self.scans.ap_ids)
        their_cells = theirs.scan * n_aps + theirs.ap
        our_cells = ours.scan * n_aps + ours.ap
        their_dbm = np.zeros(len(first) * n_aps, np.float32)
        their_dbm[their_cells] = theirs.rss_dbm
        other_dbm = their_dbm[our_cells]
        their_dbm[our_cells] = 0

        union = (self._uniform(len(first)) < self.recipe.union_share) & (fraction > 0)
        both, share = other_dbm < 0, fraction[ours.scan]
        blended_dbm = ours.rss_dbm + both * share * (other_dbm - ours.rss_dbm)
        keep_ours = both | union[ours.scan] | (self._uniform(len(share)) >= share)
        keep_theirs = (their_dbm[their_cells] < 0) & (
            self._uniform(len(their_cells)) < np.maximum(fraction, union)[theirs.scan]
        )
        return Readings(
            ours.shape,
            np.concatenate([ours.scan[keep_ours], theirs.scan[keep_theirs]]),
            np.concatenate([ours.ap[keep_ours], theirs.ap[keep_theirs]]),
            np.concatenate([blended_dbm[keep_ours], theirs.rss_dbm[keep_theirs]]),
        )

    def _pick(self, spots: Ints) -> Readings:
        rows = self.spot_rows[self.spot_starts[spots] + self.rng.integers(self.spot_counts[spots])]
        return self.scans.readings_of(rows)

    def _distort(self, readings: Readings) -> Readings:
        recipe, ((count, _), scan, _, rss_dbm) = self.recipe, readings
        offset_db = self._normal(count) * recipe.offset_sd_db
        gain = self._normal(count) * recipe.gain_sd
        rss_dbm = rss_dbm + offset_db[scan] + gain[scan] * (rss_dbm - PIVOT_DBM)
        rss_dbm += self._normal(len(scan)) * NOISE_SD_DB
        deaf = self._uniform(count) < recipe.deaf_share
        limit_dbm = np.where(deaf, self.rng.uniform(*DEAF_DBM, count), -np.inf)
        dropped = self._uniform(count) * 2 * recipe.dropped_share
        kept = (rss_dbm > limit_dbm[scan]) & (self._uniform(len(scan)) >= dropped[scan])
        return readings._replace(rss_dbm=rss_dbm).keep(kept)

    def _uniform(self, count: int) -> Floats:
        return self.rng.random(count, np.float32)

    def _normal(self, count: int) -> Floats:
        return self.rng.standard_normal(count, np.float32)
