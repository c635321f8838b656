"""Tables that come as one mapping per row: dicts and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

import numpy as np

from wayfix.core.arrays import Arrays
from wayfix.core.errors import InputError
from wayfix.core.names import ap_key
from wayfix.formats import find3, limits
from wayfix.formats.blocks import Block, Coder, Table
from wayfix.formats.cells import as_text
from wayfix.formats.header import Kind, is_wifi, kind_of, parse_header
from wayfix.formats.messages import quoted
from wayfix.formats.spool import Spool
from wayfix.formats.text import Text

BLOCK_VALUES = 250_000
SNIFFED_CHARACTERS = 4096

Cell = str | float
Numbered = Iterable[tuple[int, Any]]
_TOO_DEEP = f"JSON nested more than {limits.MAX_JSON_DEPTH} deep. Write one flat object per scan."


class _Columns:
    """The columns seen so far. Every spelling of a key shares one."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.aps: set[int] = set()
        self.has_wifi = False
        self._of_key: dict[tuple[object, bool], int] = {}
        self._of_ap: dict[object, int] = {}
        self._of_meaning: dict[tuple[str, bool], int] = {}

    def index(self, key: object, in_wifi: bool) -> int:
        if (key, in_wifi) not in self._of_key:
            name = str(key).strip()
            is_field = not in_wifi and kind_of(name) == Kind.FIELD
            column = self._of_meaning.setdefault((ap_key(name), is_field), len(self.names))
            if column == len(self.names):
                self.names.append(name)
            if in_wifi:
                self.aps.add(column)
                self._of_ap[key] = column
            self._of_key[key, in_wifi] = column
        return self._of_key[key, in_wifi]

    def plain_readings(self, wifi: Mapping[Any, Any], taken: Mapping[int, Cell]) -> dict[int, Cell]:
        """The usual case in bulk: numbers for access points that were seen before. Else nothing."""
        cells: dict[Any, Cell] = dict(zip(map(self._of_ap.get, wifi), wifi.values(), strict=True))
        is_plain = None not in cells and len(cells) == len(wifi) and cells.keys().isdisjoint(taken)
        return cells if is_plain and {int, float}.issuperset(map(type, cells.values())) else {}


def records_table(source: str, records: Numbered, row_word: str, *, on_disk: bool = False) -> Table:
    """A sparse table of wide rows, long rows, or rows with their readings under "wifi".

    Any record may bring a new key, so the rows wait, in memory or `on_disk`, for the header.
    """
    columns = _Columns()
    rows = (
        (line, _cells(f"{source}, {row_word} {line}", find3.as_scan(r), columns))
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


def _next_rows(rows: Iterator[tuple[int, dict[int, Cell]]]) -> Arrays:
    lines, counts = [], []
    columns: list[int] = []
    values: list[Any] = []
    for line, cells in rows:
        lines.append(line)
        counts.append(len(cells))
        columns += cells
        values += cells.values()
        if len(values) >= BLOCK_VALUES:
            break
    if not lines:
        return {}
    coder = Coder()
    return {
        "lines": np.array(lines),
        "counts": np.array(counts),
        "columns": np.array(columns, np.int32),
        "codes": coder.encode(values),
        "texts": np.array(list(map(as_text, coder.texts)), object),
    }


def _blocks(spool: Spool, width: int) -> Iterator[Block]:
    with spool:
        for lines, counts, columns, codes, texts in map(dict.values, spool):
            positions = np.repeat(np.arange(len(lines)) * width, counts) + columns
            yield Block(lines, width, codes, texts.tolist(), positions=positions)


def _cells(place: str, record: object, columns: _Columns) -> dict[int, Cell]:
    """The text or number in each column that a record has."""
    if not isinstance(record, Mapping):
        raise InputError(
            f"{place}: {quoted(str(record))} is not a scan. "
            'Give one like {"wifi": {"02:00:00:00:00:01": -48}, "room": "hall"}.'
        )
    cells: dict[int, Cell] = {}
    for key, value in record.items():
        in_wifi = is_wifi(key)
        columns.has_wifi |= in_wifi
        if in_wifi and not isinstance(value, Mapping | None):
            raise InputError(
                f"{place}: 'wifi' is {quoted(str(value))}. "
                'It must map access points to dBm, like {"02:00:00:00:00:01": -48}.'
            )
        if in_wifi and value and (known := columns.plain_readings(value, cells)):
            cells |= known
            continue
        for name, cell in (value or {}).items() if in_wifi else [(key, value)]:
            column = columns.index(name, in_wifi)
            if column in cells:
                raise InputError(f"{place}: {quoted(str(name))} is given twice. Keep one of them.")
            if isinstance(cell, dict | list):
                _check_nested(place, str(name), cell)
            limits.check(place, column + 1, limits.MAX_COLUMNS, "different keys")
            cells[column] = as_text(cell)
    return cells


def _check_nested(place: str, name: str, value: Any) -> None:
    if kind_of(name) == Kind.FIELD:
        raise InputError(f"{place}: {quoted(name)} holds a list or an object. Give it one value.")
    level = [value]
    for _ in range(limits.MAX_JSON_DEPTH):
        inner = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise InputError(f"{place}: {_TOO_DEEP}")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        twice = next(key for key, after in pairwise(keys) if key == after)
        raise ValueError(f"{quoted(twice)} is given twice")
    return record


def json_table(source: str, text: Text, *, on_disk: bool = False) -> Table:
    """JSON Lines, or one JSON document, which is held whole: an object or a list of objects."""
    start = text.peek(SNIFFED_CHARACTERS).lstrip()
    first = ""
    if start.startswith("{"):  # A list is not looked into, as its one line may be of any length.
        text.unread(head := text.read_block(SNIFFED_CHARACTERS))
        first = re.split("[\r\n]", head.lstrip(), maxsplit=1)[0].rstrip()
    if not start or first.endswith("}"):
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        records: Numbered = ((number, _parse(source, number, line)) for number, line in lines)
        row_word = "line"
    else:
        document = _parse(source, 1, text.read_all())
        records = enumerate(document if isinstance(document, list) else [document], 1)
        row_word = "object"
    filled = (item for item in records if not _is_empty(item[1]))
    return records_table(source, filled, row_word, on_disk=on_disk)


def _is_empty(record: object) -> bool:
    return isinstance(record, dict) and all(value in (None, "") for value in record.values())


def _parse(source: str, line: int, text: str) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except RecursionError as error:
        raise InputError(f"{source}, line {line}: {_TOO_DEEP}") from error
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{source}, line {line}: not valid JSON ({getattr(error, 'msg', error)}). "
            "Write one complete object on each line."
        ) from error


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)
