"""Positions, as metres in the site's own frame."""

import re
from collections.abc import Mapping

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.formats.blocks import Column
from wayfix.formats.cells import WORD, as_number
from wayfix.formats.header import split_unit

METRES_PER_UNIT = {"cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048, "feet": 0.3048} | (
    dict.fromkeys(["", "m", "metre", "metres", "meter", "meters"], 1.0)
)
MAX_COORDINATE_M = 1e9
MAX_SITE_DEGREES = 0.05  # About 5 km; as metres, no survey is this small.
_THOUSANDS_OR_DECIMALS = re.compile(r"\D?[1-9]\d{0,2}[.,]\d{3}\D*")
_IN_DEGREES = (
    "is in degrees, but positions must be metres. Project latitude and longitude to metres "
    "(UTM, for example) in columns named x and y, or remove these columns."
)


def read_positions(fields: Mapping[str, Column]) -> Floats | None:
    """The (x, y) in each row. Longitude and latitude serve when they hold projected metres."""
    names = ("x", "y") if fields.keys() & {"x", "y"} else ("longitude", "latitude")
    columns = [fields[name] for name in names if name in fields]
    if not columns:
        return None
    _check_decimal_marks(columns)
    xy_m = np.full((len(columns[0].codes), 2), np.nan)
    for axis, name in enumerate(names):
        if name in fields:
            xy_m[:, axis] = _metres(fields[name], is_angle=name not in "xy")
    known = ~np.isnan(xy_m)
    for axis, name in enumerate(names):
        if name in fields:
            alone = known[:, axis] & ~known[:, 1 - axis]
            fields[name].refuse(alone, f"has no {names[1 - axis]} beside it. Give both or neither.")
    if _in_degrees(xy_m[known[:, 0]], by_name=names[0] != "x"):
        columns[0].refuse(known[:, 0], _IN_DEGREES)
    return xy_m


def _metres(column: Column, is_angle: bool) -> Floats:
    unit = split_unit(column.name)[1]
    numbers = np.array([as_number(text, (unit or "m",)) for text in column.texts])[column.codes]
    if unit not in METRES_PER_UNIT:
        other_unit = f"is in {unit!r}. Convert the column to metres and name it x (m) or y (m)."
        column.refuse(~np.isnan(numbers), _IN_DEGREES if is_angle else other_unit)
    column.refuse(numbers == WORD, "is not a number. Give metres, or leave the cell empty.")
    column.refuse(np.abs(numbers) > MAX_COORDINATE_M, "is too large for metres. Correct it.")
    return np.asarray(numbers * METRES_PER_UNIT.get(unit, 1.0))


def _in_degrees(xy: Floats, by_name: bool) -> bool:
    if not len(xy) or np.abs(xy).max() > 360:
        return False
    finer_than_mm = np.abs(xy - xy.round(3)).max() > 1e-9
    return by_name or bool(finer_than_mm and 1e-7 < np.ptp(xy, axis=0).max() < MAX_SITE_DEGREES)


def _check_decimal_marks(columns: list[Column]) -> None:
    """Refuse a cell like "1,234" unless the others show that its mark is the decimal one."""
    if not any("," in text for column in columns for text in column.texts):
        return
    marks = {
        mark[0]
        for column in columns
        for text in column.texts
        if (mark := re.search(r"[.,](?=[^.,]*$)", text))
        and not _THOUSANDS_OR_DECIMALS.fullmatch(text.strip())
    } or {columns[0].table.decimal_mark}
    for column in columns:
        unclear = [
            bool(_THOUSANDS_OR_DECIMALS.fullmatch(text.strip())) and not marks & set(text)
            for text in column.texts
        ]
        column.refuse(
            np.array(unclear)[column.codes],
            "could hold thousands or decimals. Write numbers with one kind of decimal mark and "
            "no thousands separator.",
        )
