"""JSON Lines, and JSON documents."""

import json
import re
from itertools import pairwise
from typing import Any

from wayfix.core.errors import InputError
from wayfix.formats.blocks import Table
from wayfix.formats.messages import quoted
from wayfix.formats.records import TOO_DEEP, Numbered, records_table
from wayfix.formats.text import Text

SNIFFED_CHARACTERS = 4096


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
        raise InputError(f"{source}, line {line}: {TOO_DEEP}") from error
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{source}, line {line}: not valid JSON ({getattr(error, 'msg', error)}). "
            "Write one complete object on each line."
        ) from error


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys)
