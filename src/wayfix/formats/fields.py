"""Gathering and reading the columns that say where, when and by whom a scan was taken."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Arrays, Bools, Ints, first_rows, group_ids
from wayfix.core.scans import LABELS
from wayfix.formats.blocks import Block, Coder, Column, Table
from wayfix.formats.cells import is_missing
from wayfix.formats.labels import PLACES, as_written, read_labels, spelling_key
from wayfix.formats.messages import listing, note
from wayfix.formats.positions import Positions
from wayfix.formats.times import Times


def joined(pieces: Iterable[NDArray[Any]], dtype: type = np.int32) -> NDArray[Any]:
    """Concatenate any number of arrays, even none."""
    return np.concatenate([np.zeros(0, dtype), *pieces], dtype=dtype)


class Gatherer:
    """Collects some fields of a table, block by block."""

    def __init__(self, table: Table, fields: Iterable[str]) -> None:
        self.table = table
        self._start(fields)

    def _start(self, fields: Iterable[str]) -> None:
        self._lines: list[Ints] = []
        self._coders = {field: Coder() for field in fields}
        self._codes: dict[str, list[Ints]] = {field: [] for field in self._coders}

    def add(self, block: Block, rows: Bools | slice = slice(None)) -> None:
        self._lines.append(block.lines[rows])
        for field, coder in self._coders.items():
            codes = block.column(self.table.header.fields[field])[rows]
            used = np.flatnonzero(np.bincount(codes))
            recode = np.zeros(len(block.texts), np.int32)
            recode[used] = coder.encode(map(str.strip, map(block.texts.__getitem__, used.tolist())))
            self._codes[field].append(recode[codes])

    def finish(self) -> tuple[Ints, dict[str, Column]]:
        """The line of each row, and the fields. Then it starts anew."""
        lines, index = joined(self._lines, np.int64), self.table.header.fields
        columns = {
            field: Column(self.table, index[field], lines, joined(self._codes.pop(field)), c.texts)
            for field, c in self._coders.items()
        }
        self._start(columns)
        return lines, columns


class Fields:
    """Reads a table's fields: `draft` each block of them, `settle` once, then `finish` each."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.blanks: set[str] = set()  # The words that stood for no number.
        self._positions, self._times = Positions(table.decimal_mark), Times()
        self._date_order = 0
        # Every place, but of devices and visits, which may be countless, only words like "NA".
        self._labels: dict[str, dict[str, None]] = {
            field: {} for field in LABELS if field in table.header.fields
        }

    def draft(self, columns: Mapping[str, Column]) -> Arrays:
        """The labels as written, `xy_m`, and `time_s` in both orders of day and month."""
        fields: Arrays = {}
        for field, column in columns.items():
            if field in self._labels:
                texts = column.texts if field in PLACES else filter(is_missing, column.texts)
                self._labels[field] |= dict.fromkeys(as_written(field, text) for text in texts)
                fields[field] = column.cells
            elif field != "scan":
                self.blanks.update(filter(is_missing, column.texts))
        if (xy_m := self._positions.read(columns)) is not None:
            fields["xy_m"] = xy_m
        if "date" in columns and "time" in columns:
            fields["time_s"] = self._times.read(_with_dates(columns["time"], columns["date"]))
        elif times := columns.get("time") or columns.get("date"):
            fields["time_s"] = self._times.read(times)
        return fields

    def settle(self) -> None:
        for field, labels in self._labels.items():
            if kept := [text for text in labels if is_missing(text) and self._is_label(text)]:
                cure = f"For no {field}, leave the cell empty."
                note(self.table.source, f"kept {listing(kept)} as a {field}. {cure}")
        self._positions.settle()
        self._date_order = self._times.settle()

    def _is_label(self, text: str) -> bool:
        return bool(text) and text not in self.blanks

    @property
    def has_rival_spellings(self) -> bool:
        return any(len(set(map(spelling_key, seen))) < len(seen) for seen in self._labels.values())

    def finish(self, fields: Arrays) -> Arrays:
        """The arguments for `Scans.with_labels`."""
        header = self.table.header
        labels: Arrays = {
            name: read_labels(name, header.names[header.fields[name]], fields[name], self.blanks)
            for name in self._labels
        }
        if "xy_m" in fields:
            labels["xy_m"] = fields["xy_m"]
        if "time_s" in fields:
            labels["time_s"] = fields["time_s"][:, self._date_order]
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
