"""Gathering and reading the columns that say where, when and by whom a scan was taken."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Bools, Ints, first_rows, group_ids
from wayfix.core.scans import LABELS
from wayfix.formats.blocks import Block, Coder, Column, Table
from wayfix.formats.cells import is_missing
from wayfix.formats.labels import read_labels
from wayfix.formats.positions import read_positions
from wayfix.formats.times import read_times


def joined(pieces: Iterable[NDArray[Any]], dtype: type = np.int32) -> NDArray[Any]:
    """Concatenate any number of arrays, even none."""
    return np.concatenate([np.zeros(0, dtype), *pieces], dtype=dtype)


class Gatherer:
    """Collects some fields of a table, block by block."""

    def __init__(self, table: Table, fields: Iterable[str]) -> None:
        self.table = table
        self.n_rows = 0
        self._lines: list[Ints] = []
        self._coders = {field: Coder() for field in fields}
        self._codes: dict[str, list[Ints]] = {field: [] for field in self._coders}

    def add(self, block: Block, rows: Bools | slice = slice(None)) -> None:
        self._lines.append(block.lines[rows])
        self.n_rows += len(self._lines[-1])
        for field, coder in self._coders.items():
            codes = block.column(self.table.header.fields[field])[rows]
            used = np.flatnonzero(np.bincount(codes))
            recode = np.zeros(len(block.texts), np.int32)
            recode[used] = coder.encode(block.texts[code].strip() for code in used.tolist())
            self._codes[field].append(recode[codes])

    def finish(self) -> tuple[Ints, dict[str, Column]]:
        """The line of each row, and the fields."""
        lines, index = joined(self._lines), self.table.header.fields
        return lines, {
            field: Column(self.table, index[field], lines, joined(self._codes.pop(field)), c.texts)
            for field, c in self._coders.items()
        }


def read_fields(fields: Mapping[str, Column], blanks: Collection[str]) -> dict[str, NDArray[Any]]:
    """The arguments for `Scans.with_labels`. `blanks` are the words that stood for no level."""
    numeric = [column for field, column in fields.items() if field not in (*LABELS, "scan")]
    blanks = {*blanks, *(text for column in numeric for text in column.texts if is_missing(text))}
    labels: dict[str, NDArray[Any]] = {
        field: read_labels(field, fields[field], blanks) for field in LABELS if field in fields
    }
    if (xy_m := read_positions(fields)) is not None:
        labels["xy_m"] = xy_m
    if "date" in fields and "time" in fields:
        labels["time_s"] = read_times(_with_dates(fields["time"], fields["date"]))
    elif column := fields.get("time") or fields.get("date"):
        labels["time_s"] = read_times(column)
    return labels


def _with_dates(times: Column, dates: Column) -> Column:
    """Put the date before each time of day."""
    ids = group_ids(times.codes, dates.codes)
    texts = [""]
    for row in first_rows(ids):
        # A spreadsheet gives a time of day the date 1899-12-31, and a date the time 00:00:00.
        time = times.text(row).removeprefix("1899-12-31 ")
        date = dates.text(row).removesuffix(" 00:00:00")
        texts.append(f"{date} {time}".strip() if ":" in time[:3] or not time else time)
    return replace(times, codes=ids + 1, texts=texts)
