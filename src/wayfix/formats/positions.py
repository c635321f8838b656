"""Positions, as metres in the site's own frame."""

import re
from collections.abc import Mapping

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.core.errors import InputError
from wayfix.formats.blocks import Column, refuse
from wayfix.formats.cells import WORD, as_number
from wayfix.formats.header import split_unit

METRES_PER_UNIT = {"cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048, "feet": 0.3048} | (
    dict.fromkeys(["", "m", "metre", "metres", "meter", "meters"], 1.0)
)
MAX_COORDINATE_M = 1e9
MAX_SITE_DEGREES = 0.05  # About 5 km; as metres, no survey is this small.
_THOUSANDS_OR_DECIMALS = re.compile(r"\D?[1-9]\d{0,2}[.,]\d{3}\D*")
_UNCLEAR = (
    "could hold thousands or decimals. Write numbers with one kind of decimal mark and no "
    "thousands separator."
)
_IN_DEGREES = (
    "is in degrees, but positions must be metres. Project latitude and longitude to metres "
    "(UTM, for example) in columns named x and y, or remove these columns."
)


class Positions:
    """Reads a table's positions block by block. `settle` makes the checks that need them all."""

    def __init__(self, decimal_mark: str) -> None:
        self._usual_mark, self._has_comma = decimal_mark, False
        self._marks: set[str] = set()  # Those that some cell shows to be decimal marks.
        self._unclear: dict[tuple[int, str], InputError] = {}  # By axis and mark.
        self._corners = np.zeros((0, 2))
        self._finer_than_mm = self._by_name = False
        self._in_degrees: InputError | None = None

    def read(self, fields: Mapping[str, Column]) -> Floats | None:
        """The (x, y) in each row. Longitude and latitude serve when they hold projected metres."""
        names = ("x", "y") if fields.keys() & {"x", "y"} else ("longitude", "latitude")
        columns = {axis: fields[name] for axis, name in enumerate(names) if name in fields}
        if not columns:
            return None
        self._by_name, first = names[0] != "x", columns[min(columns)]
        xy_m = np.full((len(first.codes), 2), np.nan)
        for axis, column in columns.items():
            self._see_marks(axis, column)
            xy_m[:, axis] = _metres(column, is_angle=self._by_name)
        known = ~np.isnan(xy_m)
        for axis, column in columns.items():
            alone = known[:, axis] & ~known[:, 1 - axis]
            column.refuse(alone, f"has no {names[1 - axis]} beside it. Give both or neither.")
        if len(xy := xy_m[known[:, 0]]):
            self._in_degrees = self._in_degrees or first.fault(known[:, 0], _IN_DEGREES)
            self._finer_than_mm |= bool(np.abs(xy - xy.round(3)).max() > 1e-9)
            xy = np.concatenate([xy, self._corners])
            self._corners = np.array([xy.min(axis=0), xy.max(axis=0)])
        return xy_m

    def _see_marks(self, axis: int, column: Column) -> None:
        for mark in set(".,") - self._marks:
            texts = [text for text in column.texts if mark in text]
            self._has_comma |= mark == "," and bool(texts)
            if any(_shown_mark(text) == mark for text in texts):
                self._marks.add(mark)
            elif (axis, mark) not in self._unclear:
                unclear = set(filter(_THOUSANDS_OR_DECIMALS.fullmatch, texts))
                is_unclear = np.array([text in unclear for text in column.texts])
                if fault := column.fault(is_unclear[column.codes], _UNCLEAR):
                    self._unclear[axis, mark] = fault

    def settle(self) -> None:
        """Refuse degrees, and a cell like "1,234" unless others show its mark to be decimal."""
        for (_, mark), fault in sorted(self._unclear.items()):
            if self._has_comma and mark not in (self._marks or {self._usual_mark}):
                raise fault
        if len(self._corners) and np.abs(self._corners).max() <= 360:
            is_tiny = 1e-7 < np.ptp(self._corners, axis=0).max() < MAX_SITE_DEGREES
            if self._by_name or (self._finer_than_mm and is_tiny):
                refuse(self._in_degrees)


def _shown_mark(text: str) -> str | None:
    """The decimal mark that a cell leaves no doubt about."""
    mark = re.search(r"[.,](?=[^.,]*$)", text)
    return mark[0] if mark and not _THOUSANDS_OR_DECIMALS.fullmatch(text) else None


def _metres(column: Column, is_angle: bool) -> Floats:
    unit = split_unit(column.name)[1]
    numbers = np.array([as_number(text, (unit or "m",)) for text in column.texts])[column.codes]
    if unit not in METRES_PER_UNIT:
        other_unit = f"is in {unit!r}. Convert the column to metres and name it x (m) or y (m)."
        column.refuse(~np.isnan(numbers), _IN_DEGREES if is_angle else other_unit)
    column.refuse(numbers == WORD, "is not a number. Give metres, or leave the cell empty.")
    column.refuse(np.abs(numbers) > MAX_COORDINATE_M, "is too large for metres. Correct it.")
    return np.asarray(numbers * METRES_PER_UNIT.get(unit, 1.0))
