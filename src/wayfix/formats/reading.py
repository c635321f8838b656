"""`read` and `read_blocks`: from whatever the user names to scans."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from wayfix.core.errors import InputError
from wayfix.core.progress import Progress, share, silent
from wayfix.core.scans import Scans
from wayfix.formats import limits
from wayfix.formats.datasets import NAMES, open_dataset
from wayfix.formats.datasets.walks import parse_walk
from wayfix.formats.delimited import delimited_table
from wayfix.formats.files import STANDARD_STREAM, in_pieces, name_of, read_pieces
from wayfix.formats.json_text import json_table
from wayfix.formats.labels import unify_spellings
from wayfix.formats.levels import Scale
from wayfix.formats.tables import table_blocks, table_scans
from wayfix.formats.text import open_text

Source = str | os.PathLike[str]
# Also below a comment or a code fence, so that the refusal speaks of JSON and not of quotes.
_JSON = re.compile(r'\s*(\[\s*)?\{|\s*\[\s*[\[\]]|\s*(#|//|```).*\n\s*\{"')


class _How(NamedTuple):
    part: str | None
    scale: Scale
    on_disk: bool = False
    progress: Progress = silent  # Goes through the file twice: as bytes, and as scans.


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
    scale = _scale(not_heard, unit)
    sources: list[Any] = [source]
    if isinstance(source, Iterable) and not isinstance(source, str):
        sources = list(source)
    if not sources or not all(isinstance(item, str | os.PathLike) for item in sources):
        raise InputError(
            "read takes a path or a list of paths. For data in memory use Scans.from_frame, "
            "Scans.from_dicts or Scans.from_array."
        )
    named = (split_part(item, part) for item in sources)
    batches = [scans for path, own in named for scans in _read_one(path, _How(own, scale))]
    joined = Scans.concat(batches)
    return unify_spellings("the files", joined) if sources[1:] else joined


def read_blocks(
    source: Source,
    *,
    part: str | None = None,
    not_heard: float | None = None,
    unit: str | None = None,
    progress: Progress = silent,
) -> Iterator[Scans]:
    """Read one file of any size, some thousands of scans at a time. The options are `read`'s.

    Joined, the blocks are what `read` gives; there is at least one. The first comes only when all
    of the file has been checked, and until then the rest wait in a temporary file. A workbook or
    a public data set comes as one block.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError("read_blocks takes one path. Call it for each file.")
    scale = _scale(not_heard, unit)
    path, part = split_part(source, part)
    return _read_one(path, _How(part, scale, on_disk=True, progress=share(progress, 0.5)))


def split_part(source: Source, part: str | None = None) -> tuple[str, str | None]:
    """Take PATH:PART apart, unless it is itself a file. Its part wins over `part`."""
    path = os.fspath(source)
    drive, rest = os.path.splitdrive(path)
    before, _, after = rest.rpartition(":")
    # Unlike Path.exists, this takes a name that the system forbids as one that is not there.
    exists = os.path.lexists
    if before and not exists(path) and exists(drive + before):
        return drive + before, after
    return path, None if part is None else str(part)


def _scale(not_heard: float | None, unit: str | None) -> Scale:
    return Scale(not_heard, str(unit or "dbm").lower())


def _read_one(path: str, how: _How) -> Iterator[Scans]:
    file = None if path == STANDARD_STREAM else Path(path)
    if dataset := open_dataset(path):
        yield dataset.read(how.part)
        return
    if file and (file.is_dir() or path.lower().endswith(".zip")):
        raise InputError(
            f"{path} holds none of the known data sets ({', '.join(NAMES)}). "
            "Name the scan tables themselves, unpacked."
        )
    with closing(read_pieces(file, is_held=not how.on_disk, progress=how.progress)) as pieces:
        yield from _scans_in(path if file else name_of(None), pieces, how, file)


def read_table(source: str, data: bytes) -> Scans:
    """The scans in the content of a file, which is already out of any gzip."""
    return Scans.concat(list(_scans_in(source, in_pieces(io.BytesIO(data)), _How(None, Scale()))))


def _scans_in(
    source: str, pieces: Iterator[bytes], how: _How, file: Path | None = None
) -> Iterator[Scans]:
    part, scale, on_disk, progress = how
    # Readers that need polars are imported late: locating one scan must start quickly.
    head = next(pieces, b"")
    pieces = chain([head] if head else [], pieces)
    whole = limits.capped(source, pieces, limits.MAX_FILE_BYTES, "bytes")
    if head.startswith(b"PK\x03\x04"):
        from wayfix.formats.workbook import workbook_tables

        tables = workbook_tables(source, b"".join(whole), part)
        yield Scans.concat([table_scans(table, scale) for table in tables])
    elif part not in (None, "all"):
        raise InputError(f"{source} is one table and has no part {part!r}. Leave the part out.")
    elif head.startswith(b"PAR1") and b"\0" in head:
        from wayfix.formats.parquet import open_parquet

        with open_parquet(source, pieces, file, on_disk=on_disk) as table:
            yield from table_blocks(table, scale, on_disk=on_disk, progress=progress)
    elif b"\tTYPE_WIFI\t" in head:
        yield parse_walk(source, b"".join(whole))
    else:
        with open_text(source, pieces) as text:
            if _JSON.match(text.peek(4096)) or source.lower().endswith((".jsonl", ".ndjson")):
                table = json_table(source, text, on_disk=on_disk)
            else:
                table = delimited_table(source, text)
            yield from table_blocks(table, scale, on_disk=on_disk, progress=progress)
