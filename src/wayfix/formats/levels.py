"""Which numbers are signal levels, and which stand for "not heard"."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints
from wayfix.core.errors import InputError
from wayfix.core.readings import NOT_HEARD, WEAKEST_DBM
from wayfix.formats.cells import as_number
from wayfix.formats.messages import counted, note, option

RARE_COUNT, RARE_SHARE = 3, 0.05
# Each unit's slope and offset to dBm. Windows and NetworkManager scale their percentages apart.
UNITS = {"dbm": (1, 0), "percent": (0.5, -100), "percent-nmcli": (0.6, -100), "unsigned": (-1, 0)}
UNIT_CURE = (
    f"For percentages pass {option('unit', 'percent')}, or percent-nmcli if they are from nmcli. "
    "For dBm without the minus sign, the unit is unsigned."
)


class Numbers(NamedTuple):
    """Numbers that may be levels, each with its row and its access point."""

    rows: Ints
    aps: Ints
    values: Floats

    def where(self, keep: Bools) -> Self:
        return (
            self if keep.all() else type(self)(self.rows[keep], self.aps[keep], self.values[keep])
        )


@dataclass(frozen=True)
class Scale:
    """What the user said about the levels; see `read`."""

    not_heard: float | None = None
    unit: str = "dbm"

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise InputError(f"There is no unit {self.unit!r}. Choose from {', '.join(UNITS)}.")
        if not isinstance(self.not_heard, int | float | np.number | None):
            raise InputError(f"not_heard must be a number, not {self.not_heard!r}.")

    @property
    def is_dbm(self) -> bool:
        return self.unit == "dbm"

    @property
    def is_percent(self) -> bool:
        return self.unit.startswith("percent")

    def parse(self, text: str) -> float:
        return as_number(text, ("%",) if self.is_percent else ("dbm", "db"))

    def is_silence(self, values: Floats) -> Bools:
        usual = 0 if self.is_percent else NOT_HEARD
        given = math.nan if self.not_heard is None else self.not_heard
        silent: Bools = np.isnan(values) | (values == usual) | (values == given)
        return silent


def to_dbm(
    source: str, readings: Numbers, scale: Scale, n_cells: int, place: Callable[[int], str]
) -> Numbers:
    """Keep the true readings, in dBm. `place` says where the one with an index stands."""
    values = readings.values
    if not scale.is_dbm:
        if (wrong := (values < 0) | (values > (100 if scale.is_percent else -WEAKEST_DBM))).any():
            first = int(wrong.argmax())
            raise InputError(
                f"{source}, {place(first)}: {values[first]:g} is not a level in the unit "
                f"{scale.unit!r}. Correct it, or leave the unit out if the table holds dBm."
            )
        slope, offset = UNITS[scale.unit]
        return readings._replace(values=values * slope + offset).where(values != 0)
    _refuse_positives(source, values, place)
    keep = (values < 0) & (values >= WEAKEST_DBM)
    if not keep.all():
        first = int(keep.argmin())
        note(
            source,
            f"dropped {counted(int((~keep).sum()), 'reading')} of 0 dBm or more, "
            f"or below {WEAKEST_DBM}, as not heard (the first is {values[first]:g} in "
            f"{place(first)}).",
        )
    if scale.not_heard is None and (fill := _fill_dbm(values[keep], n_cells)):
        keep &= values != fill
        cure = option("not_heard", NOT_HEARD)
        note(source, f"took {fill:g} to mean not heard. If it is a true level, pass {cure}.")
    return readings.where(keep)


def _refuse_positives(source: str, values: Floats, place: Callable[[int], str]) -> None:
    positive = values > 0
    n_positive, n_negative = int(positive.sum()), int((values < 0).sum())
    if n_positive <= min(n_negative, max(RARE_COUNT, RARE_SHARE * n_negative)):
        return
    first = int(positive.argmax())
    is_constant = n_negative and (values[positive] == values[first]).all()
    cure = f"If it stands for not heard, pass {option('not_heard', float(values[first]))}."
    raise InputError(
        f"{source}, {place(first)}: {values[first]:g} is not a level in dBm, and too many cells "
        f"are like it ({n_positive:,}). {cure if is_constant else UNIT_CURE}"
    )


def _fill_dbm(levels: Floats, n_cells: int) -> float | None:
    """The weakest level, if it stands in for silence: true levels thin out towards the weakest."""
    if not len(levels):
        return None
    weakest = float(levels.min())
    count = np.count_nonzero(levels == weakest)
    is_spike = count > 2 * (np.count_nonzero(levels <= weakest + 3) - count)
    has_no_gaps = len(levels) >= n_cells
    if has_no_gaps and (weakest <= -105 or (weakest <= -100 and count > 1)):
        return weakest if is_spike else None
    return weakest if is_spike and weakest <= -95 and count >= max(20, len(levels) / 4) else None
