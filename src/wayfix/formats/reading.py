"""`read`: from whatever the user names to scans."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats.datasets import NAMES, open_dataset
from wayfix.formats.delimited import delimited_table
from wayfix.formats.files import STANDARD_STREAM, open_text, read_bytes
from wayfix.formats.labels import unify_spellings
from wayfix.formats.levels import Scale
from wayfix.formats.tables import table_scans

IN_DBM = Scale()
Source = str | os.PathLike[str]


def read(
    source: Source | Iterable[Source],
    *,
    part: str | None = None,
    not_heard: float | None = None,
    unit: str | None = None,
) -> Scans:
    """Read scan tables or public data sets. The content decides the format, not the extension.

    Parameters
    ----------
    source : a path, "-" for standard input, or several of them, which are joined in order.
    part : the part of a data set, or the sheet of a workbook. A path may carry its own, as in
        "tampere.zip:test". Takes comma lists, glob patterns and "all".
    not_heard : a number that means "not heard", besides an empty cell and 100. Once it is given,
        no other level is suspected of meaning that.
    unit : "dbm" (the default), "percent" (as Windows gives it), "percent-nmcli", or "unsigned"
        for dBm without the minus sign.

    Raises
    ------
    InputError : the input cannot be read, or could be read in more than one way.
    """
    scale = Scale(not_heard, str(unit or "dbm").lower())
    sources: list[Any] = [source]
    if isinstance(source, Iterable) and not isinstance(source, str):
        sources = list(source)
    if not sources or not all(isinstance(item, str | os.PathLike) for item in sources):
        raise InputError(
            "read takes a path or a list of paths. For data in memory use Scans.from_frame, "
            "Scans.from_dicts or Scans.from_array."
        )
    part = None if part is None else str(part)
    batches = [_read_one(*split_part(item, part), scale) for item in sources]
    return unify_spellings("the files", Scans.concat(batches)) if batches[1:] else batches[0]


def split_part(source: Source, part: str | None = None) -> tuple[str, str | None]:
    """Take PATH:PART apart, unless it is itself a file. Its part wins over `part`."""
    path = os.fspath(source)
    drive, rest = os.path.splitdrive(path)
    before, _, after = rest.rpartition(":")
    # Unlike Path.exists, this takes a name that the system forbids as one that is not there.
    exists = os.path.lexists
    if before and not exists(path) and exists(drive + before):
        return drive + before, after
    return path, part


def _read_one(path: str, part: str | None, scale: Scale) -> Scans:
    if path == STANDARD_STREAM:
        return read_table("standard input", read_bytes(None), part, scale)
    if dataset := open_dataset(path):
        return dataset.read(part)
    if Path(path).is_dir() or path.lower().endswith(".zip"):
        raise InputError(
            f"{path} holds none of the known data sets ({', '.join(NAMES)}). "
            "Name the scan tables themselves, unpacked."
        )
    return read_table(path, read_bytes(Path(path)), part, scale)


def read_table(source: str, data: bytes, part: str | None = None, scale: Scale = IN_DBM) -> Scans:
    # Readers are imported when needed: a command that locates one scan must start quickly.
    if data.startswith(b"PK\x03\x04"):
        from wayfix.formats.workbook import workbook_tables

        return Scans.concat([table_scans(t, scale) for t in workbook_tables(source, data, part)])
    if part not in (None, "all"):
        raise InputError(f"{source} is one table and has no part {part!r}. Leave the part out.")
    if data.startswith(b"PAR1") and b"\0" in data:
        from wayfix.formats.frames import parquet_table

        return table_scans(parquet_table(source, data), scale)
    if b"\tTYPE_WIFI\t" in data:
        from wayfix.formats.datasets.walks import parse_walk

        return parse_walk(source, data)
    with open_text(source, data) as text:
        is_json = re.match(r"\s*(\[\s*)?\{|\s*\[\s*[\[\]]", text.read(4096))
        text.seek(0)
        if is_json or source.lower().endswith((".jsonl", ".ndjson")):
            from wayfix.formats.records import json_table

            return table_scans(json_table(source, text), scale)
        return table_scans(delimited_table(source, text), scale)
