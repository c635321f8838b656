"""One device's filter: a state and a scan in, a new state out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import exp
from typing import NamedTuple, TypeAlias

import orjson

from wayfix.core.fixes import Fix
from wayfix.core.readings import Levels
from wayfix.tracking.motion import Guess, Motion
from wayfix.tracking.pool import EMPTY, Pool

FORGET_S = 300.0  # After this long without a fix, the past says nothing.
ENOUGH_DOUBT = 1.4  # Two sure scans in a row change a room or a floor, or three unsure ones.
LEAST_DOUBT = 0.5
POOL_S = 200.0  # How long a still device's readings count.
POOL_SHARPER = 1.5  # Pooled scans are less noisy than the ones that the locator expects.
POOL_SHARE = 0.7  # In a still device's position; the rest is the mean of its single fixes.
LEAST_STILL_CHANCE = 0.25  # Below this, locating the pool is not worth its time.

Locate: TypeAlias = Callable[[Sequence[Levels], float], list[Fix]]  # As `Site.locate_levels`.


class Track(NamedTuple):
    """A device's state; start from `Track()`. It refers to no model, so it outlives an update.

    `fix` is the answer to the last scan given, and `held` the latest answer that was known.
    """

    fix: Fix = Fix()
    held: Fix = Fix()
    time_s: float = 0.0
    levels: dict[str, float] | None = None
    motion: Motion | None = None
    pool: Pool = EMPTY
    floor_doubt: float = 0.0
    room_doubt: float = 0.0

    def step(self, levels: dict[str, float], seen: Fix, time_s: float) -> Track:
        """Take in a scan and its own fix. One that is unknown, late or a repeat changes nothing."""
        gap_s = time_s - self.time_s
        if not seen.known:
            return self._replace(fix=seen)
        if self.held.known and (gap_s < 0 or levels == self.levels) and abs(gap_s) <= FORGET_S:
            return self._replace(fix=self.held)

        held, doubt = self.held, max(seen.confidence or 0, LEAST_DOUBT)
        same_floor = (seen.building, seen.floor) == (held.building, held.floor)
        floor_doubt = 0 if same_floor else self.floor_doubt + doubt
        room_doubt = 0 if seen.room == held.room or not same_floor else self.room_doubt + doubt
        changes_floor, pool = floor_doubt >= ENOUGH_DOUBT, self.pool
        if not held.known or abs(gap_s) > FORGET_S or (changes_floor and not _overlap(held, seen)):
            return Track(seen, seen, time_s, levels, _started(seen), EMPTY.joined(levels, 0))
        if changes_floor:  # Stairs and lifts keep the position.
            held, floor_doubt, pool = held._replace(floor=seen.floor), 0, EMPTY
        if changes_floor or room_doubt >= ENOUGH_DOUBT or (same_floor and seen.room == held.room):
            held, room_doubt = held._replace(room=seen.room, confidence=seen.confidence), 0

        motion = self.motion and self.motion.after(gap_s)
        if seen.building == held.building and (own := _started(seen)) and seen.radius:
            kept = (
                (1 - self.motion.just_stopped(gap_s)) * exp(-gap_s / POOL_S) if self.motion else 0
            )
            pool = pool.joined(levels, kept)
            motion = motion.corrected(own.still.at_m, seen.radius) if motion else own
            # Most of the error stays from scan to scan, so the radius does not shrink.
            radius_m, best_m = (seen.radius + (held.radius or seen.radius)) / 2, motion.best.at_m
            held = held._replace(x=best_m.real, y=best_m.imag, radius=radius_m)
        elif same_floor and seen.room == held.room:  # A room without coordinates.
            held, motion = seen, None
        return Track(held, held, time_s, levels, motion, pool, floor_doubt, room_doubt)

    @property
    def seems_still(self) -> bool:
        """Whether `steadied` has anything to add."""
        is_likely = self.motion is not None and 1 - self.motion.walking_chance > LEAST_STILL_CHANCE
        return is_likely and self.fix.known and self.pool.weight > 1

    def steadied(self, pooled: Fix) -> Track:
        """Draw on the fix of `pool.levels`, for the case that the device is still."""
        if not (
            self.motion and (own := _started(pooled)) and pooled.building == self.held.building
        ):
            return self
        shift_m = POOL_SHARE * (own.still.at_m - self.motion.still.at_m)
        best_m = self.motion.best.at_m + (1 - self.motion.walking_chance) * shift_m
        held = self.held._replace(x=best_m.real, y=best_m.imag)
        return self._replace(fix=held, held=held)

    def to_json(self) -> str:
        return orjson.dumps(self, default=_plain).decode()

    @classmethod
    def from_json(cls, text: str) -> Track:
        fix, held, time_s, levels, motion, (weight, sums), *doubts = orjson.loads(text)
        if motion:
            still, walking = (
                Guess(complex(*at), complex(*velocity), *rest) for at, velocity, *rest in motion[:2]
            )
            motion = Motion(still, walking, motion[2])
        pool = Pool(weight, {ap: (count, sum_dbm) for ap, (count, sum_dbm) in sums.items()})
        return cls(Fix(*fix), Fix(*held), time_s, levels, motion, pool, *doubts)


def steadied(tracks: Sequence[Track], locate: Locate) -> list[Track]:
    """Each track as `Track.steadied` leaves it, with the pools located in bulk."""
    still = {row: track.pool.levels for row, track in enumerate(tracks) if track.seems_still}
    found = list(tracks)
    if still:
        for row, pooled in zip(still, locate(list(still.values()), POOL_SHARPER), strict=True):
            found[row] = found[row].steadied(pooled)
    return found


def _plain(value: complex | tuple[object, ...]) -> list[object]:
    return list(value) if isinstance(value, tuple) else [value.real, value.imag]


def _overlap(first: Fix, second: Fix) -> bool:
    """Whether two fixes may be one point of a building, seen from above."""
    if first.building != second.building or not (first.radius and second.radius):
        return False
    return abs(at_m(first) - at_m(second)) <= first.radius + second.radius


def at_m(fix: Fix) -> complex:
    return complex(fix.x or 0, fix.y or 0)


def _started(seen: Fix) -> Motion | None:
    if seen.x is None or seen.y is None or seen.radius is None:
        return None
    return Motion.first(at_m(seen), seen.radius)
