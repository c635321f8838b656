"""Which numbers are signal levels, and which stand for "not heard"."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from wayfix.core.arrays import Bools, Floats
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


class Levels:
    """Judges a table's levels: `see` each block of them, `settle` once, then convert `to_dbm`."""

    def __init__(self, source: str, scale: Scale) -> None:
        self.source, self.scale = source, scale
        self._n_kept = self._n_dropped = self._n_negative = self._n_positive = 0
        self._first_dropped: tuple[float, str] | None = None
        self._first_positive: tuple[float, str] | None = None
        self._positives_differ = False
        self._weakest = 0.0
        self._fill = math.nan

    def see(self, values: Floats, place: Callable[[int], str]) -> None:
        """Take in numbers that are not silence. `place` says where the one with an index stands."""
        if not self.scale.is_dbm:
            wrong = (values < 0) | (values > (100 if self.scale.is_percent else -WEAKEST_DBM))
            if first := _first(values, wrong, place):
                raise InputError(
                    f"{self.source}, {first[1]}: {first[0]:g} is not a level in the unit "
                    f"{self.scale.unit!r}. Correct it, or leave the unit out if the table holds "
                    "dBm."
                )
            return
        kept, positive = _is_dbm(values), values > 0
        self._n_kept += int(kept.sum())
        self._n_dropped += int((~kept).sum())
        self._n_negative += int((values < 0).sum())
        self._n_positive += int(positive.sum())
        self._weakest = float(values.min(initial=self._weakest, where=kept))
        self._first_dropped = self._first_dropped or _first(values, ~kept, place)
        self._first_positive = self._first_positive or _first(values, positive, place)
        if self._first_positive:
            self._positives_differ |= bool((values[positive] != self._first_positive[0]).any())

    def settle(self, n_cells: int, again: Iterable[Floats]) -> None:
        """`again` goes through the same numbers once more, if that is needed."""
        self._refuse_positives()
        if first := self._first_dropped:
            note(
                self.source,
                f"dropped {counted(self._n_dropped, 'reading')} of 0 dBm or more, or below "
                f"{WEAKEST_DBM}, as not heard (the first is {first[0]:g} in {first[1]}).",
            )
        if self.scale.not_heard is None and self._weakest_is_fill(n_cells, again):
            self._fill, cure = self._weakest, option("not_heard", NOT_HEARD)
            remark = f"took {self._fill:g} to mean not heard. If it is a true level, pass {cure}."
            note(self.source, remark)

    def to_dbm(self, values: Floats) -> tuple[Bools, Floats]:
        """Which numbers are true readings, and those in dBm. Under every unit, 0 is none."""
        is_dbm = self.scale.is_dbm
        kept = _is_dbm(values) & (values != self._fill) if is_dbm else values != 0
        slope, offset = UNITS[self.scale.unit]
        return kept, values[kept] if is_dbm else values[kept] * slope + offset

    def _refuse_positives(self) -> None:
        n_rare = min(self._n_negative, max(RARE_COUNT, RARE_SHARE * self._n_negative))
        if self._first_positive and self._n_positive > n_rare:
            value, place = self._first_positive
            is_constant = self._n_negative and not self._positives_differ
            cure = f"If it stands for not heard, pass {option('not_heard', value)}."
            raise InputError(
                f"{self.source}, {place}: {value:g} is not a level in dBm, and too many cells "
                f"are like it ({self._n_positive:,}). {cure if is_constant else UNIT_CURE}"
            )

    def _weakest_is_fill(self, n_cells: int, again: Iterable[Floats]) -> bool:
        """Whether it stands in for silence: true levels thin out towards the weakest."""
        weakest, count, n_near = self._weakest, 0, 0
        if weakest > -95:
            return False
        for values in again:
            count += int((values == weakest).sum())
            n_near += int(((values > weakest) & (values <= weakest + 3)).sum())
        has_no_gaps = self._n_kept >= n_cells
        is_deep = weakest <= -105 or (weakest <= -100 and count > 1)
        is_common = count >= max(20, self._n_kept / 4)
        return count > 2 * n_near and ((has_no_gaps and is_deep) or is_common)


def _is_dbm(values: Floats) -> Bools:
    return (values < 0) & (values >= WEAKEST_DBM)


def _first(values: Floats, chosen: Bools, place: Callable[[int], str]) -> tuple[float, str] | None:
    return (float(values[at := int(chosen.argmax())]), place(at)) if chosen.any() else None
