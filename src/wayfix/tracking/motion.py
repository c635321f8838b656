"""Where a device is, given that it either stands still or walks.

Two Kalman filters, one for each, exchange their states as the odds shift between them (an
interacting multiple model). Positions are complex numbers, and both axes share one covariance.
"""

from __future__ import annotations

from math import exp, log
from typing import NamedTuple

WALK_SPEED_M_S = 1.0  # Standard deviation along each axis.
TURN_S = 5.0  # A walker keeps a heading for about this long.
STILL_DRIFT_M2_S = 0.005
MODE_S = 200.0  # How long standing or walking usually lasts.
STILL_AT_FIRST = 0.6
JITTER_RADII = 0.25  # The part of a fix's error that is new in each scan, per axis.
WILD_SD = 2.0  # A fix that lands further off than this counts for less.


class Guess(NamedTuple):
    """A normal belief about position and velocity."""

    at_m: complex
    velocity_m_s: complex
    var_at: float
    covariance: float
    var_velocity: float

    def walked(self, gap_s: float) -> Guess:
        """The velocity fades, and is renewed at random (an Ornstein-Uhlenbeck process)."""
        kept = exp(-gap_s / TURN_S)
        reach_s, spread = TURN_S * (1 - kept), WALK_SPEED_M_S**2
        return Guess(
            self.at_m + reach_s * self.velocity_m_s,
            kept * self.velocity_m_s,
            self.var_at
            + reach_s * (2 * self.covariance + reach_s * self.var_velocity)
            + spread * (2 * TURN_S * (gap_s - reach_s) - reach_s**2),
            kept * (self.covariance + reach_s * self.var_velocity) + spread * reach_s * (1 - kept),
            kept**2 * self.var_velocity + spread * (1 - kept**2),
        )

    def stood(self, gap_s: float) -> Guess:
        return Guess(self.at_m, 0j, self.var_at + STILL_DRIFT_M2_S * gap_s, 0, WALK_SPEED_M_S**2)

    def corrected(self, seen_m: complex, noise_m2: float) -> tuple[Guess, float]:
        """The belief after a fix, and the log of how well it foresaw that fix."""
        surprise_m = seen_m - self.at_m
        total = self.var_at + noise_m2
        squared_sd = abs(surprise_m) ** 2 / total
        log_fit = -log(total) - 3 * log(1 + squared_sd / 4)  # Student's t, 4 degrees of freedom.
        total += noise_m2 * max(squared_sd**0.5 / WILD_SD - 1, 0)
        gain, velocity_gain = self.var_at / total, self.covariance / total
        return Guess(
            self.at_m + gain * surprise_m,
            self.velocity_m_s + velocity_gain * surprise_m,
            (1 - gain) * self.var_at,
            (1 - gain) * self.covariance,
            self.var_velocity - velocity_gain * self.covariance,
        ), log_fit

    def mixed(self, other: Guess, share: float) -> Guess:
        """One normal in place of a mixture that gives `share` to the other."""
        apart_m, both = other.at_m - self.at_m, share * (1 - share)
        return Guess(
            self.at_m + share * apart_m,
            self.velocity_m_s + share * (other.velocity_m_s - self.velocity_m_s),
            self.var_at + share * (other.var_at - self.var_at) + both * abs(apart_m) ** 2 / 2,
            self.covariance + share * (other.covariance - self.covariance),
            self.var_velocity + share * (other.var_velocity - self.var_velocity),
        )


class Motion(NamedTuple):
    still: Guess
    walking: Guess
    walking_chance: float

    @classmethod
    def first(cls, seen_m: complex, radius_m: float) -> Motion:
        guess = Guess(seen_m, 0j, _noise_m2(radius_m), 0, WALK_SPEED_M_S**2)
        return cls(guess, guess, 1 - STILL_AT_FIRST)

    @property
    def best(self) -> Guess:
        return self.still.mixed(self.walking, self.walking_chance)

    def just_stopped(self, gap_s: float) -> float:
        """If it is still after this gap, the chance that it was walking before."""
        return _just_switched(self.walking_chance, gap_s)

    def after(self, gap_s: float) -> Motion:
        chance = self.walking_chance
        return Motion(
            self.still.mixed(self.walking, self.just_stopped(gap_s)).stood(gap_s),
            self.walking.mixed(self.still, _just_switched(1 - chance, gap_s)).walked(gap_s),
            chance + (1 - 2 * chance) * _switch_chance(gap_s),
        )

    def corrected(self, seen_m: complex, radius_m: float) -> Motion:
        still, still_fit = self.still.corrected(seen_m, _noise_m2(radius_m))
        walking, walking_fit = self.walking.corrected(seen_m, _noise_m2(radius_m))
        odds = self.walking_chance / (1 - self.walking_chance) * exp(walking_fit - still_fit)
        return Motion(still, walking, odds / (1 + odds))


def _noise_m2(radius_m: float) -> float:
    return (JITTER_RADII * radius_m) ** 2 + 1e-4


def _switch_chance(gap_s: float) -> float:
    return max((1 - exp(-2 * gap_s / MODE_S)) / 2, 1e-6)


def _just_switched(other_chance: float, gap_s: float) -> float:
    came = other_chance * _switch_chance(gap_s)
    return came / (came + (1 - other_chance) * (1 - _switch_chance(gap_s)))
