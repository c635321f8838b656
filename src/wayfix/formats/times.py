"""Times, as Unix seconds. One without a zone is taken as UTC."""

import math
import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.core.errors import InputError
from wayfix.formats.blocks import Column, refuse
from wayfix.formats.cells import WORD, as_number
from wayfix.formats.header import split_unit

MAX_UNIX_S = 1e11  # The year 5138. A larger number counts milliseconds or something finer.
SPREADSHEET_DAYS = (40_179, 54_789)  # The years 2010 to 2049.
_CURE = "Write times in ISO 8601, like 2024-05-31T14:05:00, or as Unix seconds."
_COMPACT = re.compile(r"((?:19|20)\d{6})(?:(\d{6})(\d{3})?)?")
_CLOCK = re.compile(r"\s\d\d?:([0-5]\d)(?::([0-5]\d))?(?=( ?[AaPp][Mm])?$)")
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d[.,]\d{1,5}E\+(09|1\d)")


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def as_time_s(text: str, per_second: int = 1) -> float:
    """ISO 8601, YYYYMMDDhhmmssmmm or a Unix time; NaN if missing, or else `WORD`."""
    text = text.strip()
    compact = _COMPACT.fullmatch(text)
    if compact or not text.replace(".", "").isdigit():
        iso = f"{compact[1]}T{compact[2] or '000000'}.{compact[3] or 0}" if compact else text
        with suppress(ValueError):
            return _seconds(datetime.fromisoformat(iso))
    number = as_number(text)
    if not math.isfinite(number):
        return number
    scales = (scale for scale in (1, 10**3, 10**6, 10**9) if scale >= per_second)
    return next((number / scale for scale in scales if abs(number / scale) < MAX_UNIX_S), WORD)


def _spelled_times_s(text: str) -> tuple[float, float]:
    """Any other spelling, with the day before the month and with the month before the day."""
    clock = _CLOCK.search(text)
    if not clock:
        return _parsed_times_s(text)
    # Parsing is slow, so a log's rows share it: once for each hour.
    past_s = 60 * int(clock[1]) + int(clock[2] or 0)
    day_first, month_first = _parsed_times_s(f"{text[: clock.start(1)]}00{text[clock.end() :]}")
    return day_first + past_s, month_first + past_s


@lru_cache(maxsize=1024)
def _parsed_times_s(text: str) -> tuple[float, float]:
    from dateutil import parser  # type: ignore[import-untyped, unused-ignore]

    text = text.strip()
    year_first, dotted = re.match(r"\d{4}", text), re.match(r"\d+\.\d+\.\d", text)
    day_first = (False, False) if year_first else (True, True) if dotted else (True, False)
    try:
        with warnings.catch_warnings(action="error"):  # An unknown zone only warns.
            # Two defaults bring out a date that the text leaves incomplete.
            one, other, check = (
                parser.parse(text, default=datetime(year, month, month), dayfirst=first)
                for year, month, first in zip(
                    (2000, 2000, 2004), (1, 1, 3), (*day_first, day_first[0]), strict=True
                )
            )
            if one != check:
                return WORD, WORD
            times = [_seconds(one), _seconds(other)]
    except (ValueError, ArithmeticError, Warning):
        return WORD, WORD
    numbers = re.match(r"(\d\d?)[/-](\d\d?)[/-]", text)
    if numbers and int(numbers[1]) != int(numbers[2]):
        times = [WORD if int(numbers[2 - i]) > 12 else times[i] for i in range(2)]
    return times[0], times[1]


class Times:
    """Reads a table's times block by block. All of them settle whether days come before months."""

    def __init__(self) -> None:
        self._could_be_days, self._is_month_first = True, False
        self._as_days: InputError | None = None
        self._day_first: InputError | None = None
        self._either_way: InputError | None = None

    def read(self, column: Column) -> Floats:
        """The time in each row, (n_rows, 2): with the day first, and with the month first."""
        plain = self._plain_times_s(column)
        readings = np.column_stack([plain, plain])
        for code in np.flatnonzero(plain == WORD).tolist():
            readings[code] = both = _spelled_times_s(column.texts[code])
            if both == (WORD, WORD):
                column.refuse(column.codes == code, f"is not a date and time. {_CURE}")
        day_first, month_first = (times_s := readings[column.codes]).T
        self._is_month_first |= bool((day_first == WORD).any())
        self._day_first = self._day_first or column.fault(
            month_first == WORD, f"has its day first, unlike other rows. {_CURE}"
        )
        self._either_way = self._either_way or column.fault(
            (day_first != month_first) & ~np.isnan(day_first),
            f"could have the day or the month first. {_CURE}",
        )
        return times_s

    def _plain_times_s(self, column: Column) -> Floats:
        """Each distinct text as `as_time_s` reads it, unless a spreadsheet has been at it."""
        rounded = np.array([bool(_ROUNDED_BY_SPREADSHEET.fullmatch(text)) for text in column.texts])
        column.refuse(rounded[column.codes], f"is a time that a spreadsheet rounded off. {_CURE}")
        unit = split_unit(column.name)[1]
        times = np.array([as_time_s(text, 1000 if unit == "ms" else 1) for text in column.texts])
        are_days = (times >= SPREADSHEET_DAYS[0]) & (times < SPREADSHEET_DAYS[1])
        are_days &= [":" not in text for text in column.texts]
        self._could_be_days &= unit not in ("s", "ms") and bool((are_days | np.isnan(times)).all())
        self._as_days = self._as_days or column.fault(
            are_days[column.codes],
            "could be seconds or a spreadsheet's count of days. Format the cells as dates or, "
            "for seconds, name the column 'time (s)'.",
        )
        return times

    def settle(self) -> int:
        """Which of the two columns of `read` is right."""
        if self._could_be_days:
            refuse(self._as_days)
        if self._is_month_first:
            refuse(self._day_first)
        elif not self._day_first:
            refuse(self._either_way)
        return int(self._is_month_first)
