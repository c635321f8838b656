"""Tables that come as one mapping per row: dicts, JSON objects, and frames that nest readings."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from wayfix.core.arrays import Arrays, offsets_of
from wayfix.core.errors import InputError
from wayfix.core.names import ap_key
from wayfix.formats import find3, limits
from wayfix.formats.blocks import Block, Coder, Table
from wayfix.formats.cells import as_text
from wayfix.formats.header import Kind, is_wifi, kind_of, parse_header
from wayfix.formats.messages import quoted
from wayfix.formats.spool import Spool

BLOCK_VALUES = 250_000
TOO_DEEP = f"JSON nested more than {limits.MAX_JSON_DEPTH} deep. Write one flat object per scan."

Numbered = Iterable[tuple[int, Any]]
Row = tuple[list[int], list[Any]]  # Columns, and the value in each.

_WIFI = -1  # Stands for the column of the key under which readings nest.
_PLAIN = {str, int, float, type(None)}  # Values of these types are spelled once a block.


class _Columns:
    """The columns seen so far. Every spelling of a key shares one."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.aps: set[int] = set()
        self.has_wifi = False
        self._of_key: tuple[dict[Any, int], ...] = {}, {}  # Outside "wifi", and in it.
        self._of_meaning: dict[tuple[str, bool], int] = {}

    def of(self, place: str, keys: Mapping[Any, Any], *, in_wifi: bool) -> list[int]:
        known = self._of_key[in_wifi]
        try:
            return list(map(known.__getitem__, keys))
        except KeyError:
            limits.check(place, len(keys), limits.MAX_COLUMNS, "different keys")
            known |= {key: self._add(key, in_wifi) for key in keys if key not in known}
            limits.check(place, len(self.names), limits.MAX_COLUMNS, "different keys")
            return list(map(known.__getitem__, keys))

    def _add(self, key: object, in_wifi: bool) -> int:
        name = str(key).strip()
        if not in_wifi and is_wifi(name):
            self.has_wifi = True
            return _WIFI
        is_field = not in_wifi and kind_of(name) == Kind.FIELD
        column = self._of_meaning.setdefault((ap_key(name), is_field), len(self.names))
        if column == len(self.names):
            self.names.append(name)
        if in_wifi:
            self.aps.add(column)
        return column


def records_table(source: str, records: Numbered, row_word: str, *, on_disk: bool = False) -> Table:
    """A sparse table of wide rows, long rows, or rows with their readings under "wifi".

    Any record may bring a new key, so the rows wait, in memory or `on_disk`, for the header.
    """
    columns = _Columns()
    rows = (
        (line, _row(f"{source}, {row_word} {line}", find3.as_scan(r), columns))
        for line, r in records
    )
    with ExitStack() as on_failure:
        spool = on_failure.enter_context(Spool(on_disk=on_disk))
        while record := _next_rows(rows):
            spool.add(record)
        header = parse_header(source, columns.names, columns.aps)
        on_failure.pop_all()
    blocks = _blocks(spool, max(len(columns.names), 1))
    return Table(source, header, blocks, row_word, has_wifi=columns.has_wifi)


def _next_rows(rows: Iterator[tuple[int, Row]]) -> Arrays:
    """The filled cells of some rows; nothing once all are used."""
    lines, counts = [], []
    columns: list[int] = []
    values: list[Any] = []
    for line, (own_columns, own_values) in rows:
        lines.append(line)
        counts.append(len(own_columns))
        columns += own_columns
        values += own_values
        if len(values) >= BLOCK_VALUES:
            break
    if not lines:
        return {}
    cells, coder = np.fromiter(values, object), Coder()
    filled = np.flatnonzero((cells == cells) & (cells != np.array(None)))
    return {
        "lines": np.array(lines),
        "counts": np.diff(filled.searchsorted(offsets_of(np.array(counts)))),
        "columns": np.fromiter(columns, np.int32)[filled],
        "codes": coder.encode(cells[filled].tolist()),
        "texts": np.array(list(map(as_text, coder.texts)), object),
    }


def _blocks(spool: Spool, width: int) -> Iterator[Block]:
    with spool:
        for lines, counts, columns, codes, texts in map(dict.values, spool):
            positions = np.repeat(np.arange(len(lines)) * width, counts) + columns
            yield Block(lines, width, codes, texts.tolist(), positions=positions)


def _row(place: str, record: object, columns: _Columns) -> Row:
    """A record's cells, with its readings in the place of "wifi"."""
    if not isinstance(record, Mapping):
        raise InputError(
            f"{place}: {quoted(str(record))} is not a scan. "
            'Give one like {"wifi": {"02:00:00:00:00:01": -48}, "room": "hall"}.'
        )
    found, values = columns.of(place, record, in_wifi=False), list(record.values())
    while columns.has_wifi and _WIFI in found:
        at = found.index(_WIFI)
        wifi = {} if values[at] is None else values[at]
        if not isinstance(wifi, Mapping):
            raise InputError(
                f"{place}: 'wifi' is {quoted(str(wifi))}. "
                'It must map access points to dBm, like {"02:00:00:00:00:01": -48}.'
            )
        found[at : at + 1] = columns.of(place, wifi, in_wifi=True)
        values[at : at + 1] = wifi.values()
    if len(set(found)) < len(found):
        twice = columns.names[np.bincount(found).argmax()]
        raise InputError(f"{place}: {quoted(twice)} is given twice. Keep one of them.")
    if not _PLAIN.issuperset(map(type, values)):
        values = [
            value if type(value) in _PLAIN else _text(place, columns.names[column], value)
            for column, value in zip(found, values, strict=True)
        ]
    return found, values


def _text(place: str, name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        if kind_of(name) == Kind.FIELD:
            raise InputError(
                f"{place}: {quoted(name)} holds a list or an object. Give it one value."
            )
        level = [value]
        for _ in range(limits.MAX_JSON_DEPTH):
            inner = (item.values() if isinstance(item, dict) else item for item in level)
            level = [item for items in inner for item in items if isinstance(item, dict | list)]
        if level:
            raise InputError(f"{place}: {TOO_DEEP}")
    return as_text(value)
