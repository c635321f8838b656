"""From a probability per place to one answer."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, first_rows, group_ids
from wayfix.core.places import Places

BLANK_WEIGHT = 0.1  # A place that lacks a label says little against the label of its neighbour.
MEDIAN_STEPS = 2  # Weiszfeld steps from the mean; going all the way is no more accurate.
SOFTNESS = 0.4  # In place spacings. Without it the median would stick to surveyed points.


class Estimates(NamedTuple):
    """One row per scan. `place` carries the labels; `spread_m` is the expected error."""

    xy_m: Floats
    spread_m: Floats
    place: Ints
    confidence: Floats


class Decoder:
    """Takes the likeliest floor, the likeliest room on it, and the geometric median there.

    For the median, the probabilities are raised to `sharpness`.
    """

    def __init__(self, places: Places, spacing_m: float, sharpness: float = 1) -> None:
        self.places, self.spacing_m, self.sharpness = places, spacing_m, sharpness
        rooms = group_ids(places.level, places.room)
        self._room_starts = first_rows(rooms)
        room_level = places.level[self._room_starts]
        self._level_starts = first_rows(room_level)
        has_floor, has_room = places.floor.astype(bool), places.room.astype(bool)
        level_places = self._room_starts[self._level_starts]
        self._level_weight = np.where(has_floor[level_places], 1, BLANK_WEIGHT).astype(np.float32)
        # A place without a floor may be on any floor of its building.
        on_level = (places.level[level_places, None] == places.level) | (
            ~has_floor & (places.building[level_places, None] == places.building)
        )
        self._room_weight = (on_level * np.where(has_room, 1, BLANK_WEIGHT))[
            :, self._room_starts
        ].astype(np.float32)
        self._has_rooms = bool(has_room.any())

        self._positioned = ~np.isnan(places.xy_m[:, 0])
        self._has_positions = bool(self._positioned.any())
        self._pull = (self._positioned * np.where(places.measured, 1, BLANK_WEIGHT)).astype(
            np.float32
        )
        self._pull_on_level = on_level * self._pull
        # Centred, since float32 cannot hold map coordinates.
        self._centre_m = np.nanmean(places.xy_m, axis=0) if self._has_positions else np.zeros(2)
        x, y = np.nan_to_num(places.xy_m - self._centre_m).T.astype(np.float32)
        self._x, self._y = x, y
        self._xy1 = np.column_stack([x, y, np.ones_like(x)])

    def decode(
        self, probabilities: Floats, *, takes_mean: bool = False, sharper: float = 1
    ) -> Estimates:
        """Decode (n_scans, n_places). With `takes_mean`, average over all floors as kNN does.

        `sharper` multiplies the sharpness, for scans that are less noisy than usual.
        """
        rows = np.arange(len(probabilities))
        per_room = np.add.reduceat(probabilities, self._room_starts, axis=1)
        per_level = np.add.reduceat(per_room, self._level_starts, axis=1)
        level = (per_level * self._level_weight).argmax(axis=1)
        room = (per_room * self._room_weight[level]).argmax(axis=1)
        place = self._room_starts[room]
        confidence = per_room[rows, room] if self._has_rooms else per_level[rows, level]
        if not self._has_positions:
            nowhere = np.full((len(rows), 2), np.nan)
            return Estimates(nowhere, nowhere[:, 0], place, confidence)

        anywhere = probabilities * self._pull
        weights = anywhere if takes_mean else probabilities * self._pull_on_level[level]
        mass = weights @ self._xy1[:, 2]
        if (power := self.sharpness * sharper) != 1:
            weights = _raised(weights, power)
        xy_m = self._mean(weights)
        for _ in range(0 if takes_mean else MEDIAN_STEPS):
            xy_m = self._mean(weights / self._distances_m(xy_m))
        spread_m = np.vecdot(anywhere, self._distances_m(xy_m)) / (
            anywhere @ self._xy1[:, 2] + 1e-30
        )
        # In a room that nobody measured, any position would be made up.
        unmeasured = np.where(self._positioned[place] | (mass > BLANK_WEIGHT), 0, np.nan)
        return Estimates(
            xy_m + self._centre_m + unmeasured[:, None], spread_m + unmeasured, place, confidence
        )

    def _mean(self, weights: Floats) -> Floats:
        sums: Floats = weights @ self._xy1
        return sums[:, :2] / (sums[:, 2:] + 1e-30)

    def _distances_m(self, xy_m: Floats) -> Floats:
        squares: Floats = np.square(xy_m[:, :1] - self._x)
        squares += np.square(xy_m[:, 1:] - self._y)
        squares += (SOFTNESS * self.spacing_m) ** 2
        return np.sqrt(squares, out=squares)


def _raised(weights: Floats, power: float) -> Floats:
    """Several times as fast as `**`."""
    logs = np.log(np.maximum(weights, 1e-14))
    logs *= power
    return np.exp(logs, out=logs)


def softmax(logits: Floats) -> Floats:
    """Turn each row into probabilities, in place."""
    logits -= np.maximum.reduce(logits, axis=1, keepdims=True)
    np.maximum(logits, -25, out=logits)  # Smaller terms lead to denormal numbers, which are slow.
    np.exp(logits, out=logits)
    logits /= np.add.reduce(logits, axis=1, keepdims=True)
    return logits
