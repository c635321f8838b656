"""A block of scans as bare readings: what the computations pass around."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints
from wayfix.core.errors import InputError
from wayfix.core.names import ap_key

NOT_HEARD = 100
WEAKEST_DBM = -127  # Radios report a signed byte, and keep -128 for "no level".

Levels: TypeAlias = Mapping[str, float]  # One scan: dBm by access point.


class Readings(NamedTuple):
    """For each reading its scan, access point and level. `shape` is (n_scans, n_aps)."""

    shape: tuple[int, int]
    scan: Ints
    ap: Ints
    rss_dbm: Floats

    def keep(self, kept: Bools) -> Readings:
        return Readings(self.shape, self.scan[kept], self.ap[kept], self.rss_dbm[kept])

    def of_scans(self, chosen: Bools) -> Readings:
        """The readings of some scans, which are numbered anew."""
        kept, numbers = self.keep(chosen[self.scan]), chosen.cumsum()
        return kept._replace(shape=(numbers.item(-1), self.shape[1]), scan=numbers[kept.scan] - 1)

    def dense(self, values: Floats | float, unheard: float = 0) -> Floats:
        """An (n_scans, n_aps) array with one of `values` at each reading."""
        table = np.full(self.shape, unheard, np.float32)
        table[self.scan, self.ap] = values
        return table

    def project(self, values: Floats, table: Floats) -> Floats:
        """`dense(row) @ table` for each row of (k, n_readings) values, as (k, n_scans, width)."""
        if self.shape[0] == 1:  # One scan touches only a few rows of the table.
            return (values @ table.take(self.ap, axis=0))[:, None]
        dense = np.zeros((len(values), *self.shape), np.float32)
        dense[:, self.scan, self.ap] = values
        return dense @ table


def loudness(rss_dbm: Floats) -> Floats:
    """Decibels above silence, and at least 1, so that every reading has some weight."""
    return np.maximum(rss_dbm + 100, 1)


def checked_levels(wifi: Mapping[str, float | None]) -> dict[str, float]:
    """One scan's true readings by `ap_key`. As in a table, None, NaN, 100 and 0 are not heard."""
    levels: dict[str, float] = {}
    n_positive = 0
    for ap, level in wifi.items():
        if level is None:
            continue
        if not isinstance(level, (int, float, Real)):
            raise InputError(f"{ap}: {level!r} is not a level in dBm, like -60.")
        if WEAKEST_DBM <= level < 0:
            key = ap_key(ap)
            levels[key] = max(level, levels[key]) if key in levels else level
        elif abs(level) == inf:
            raise InputError(f"{ap}: {level} is not a level in dBm, like -60.")
        else:
            n_positive += 0 < level != NOT_HEARD
    if n_positive > len(levels):
        raise InputError("Most levels are above 0, so they are not dBm. Convert percentages first.")
    return levels
