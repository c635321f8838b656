"""Where a table goes, and in which format."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from wayfix.core.atomic import replacing
from wayfix.core.errors import InputError
from wayfix.formats.files import STANDARD_STREAM

DELIMITER_OF = {"csv": ",", "tsv": "\t"}
JSON_LINES = ("jsonl", "ndjson")


def table_format(path: str | os.PathLike[str]) -> str:
    """The format that a path's extension asks for. Call it early to refuse before long work."""
    name = os.fspath(path).lower()
    if name == STANDARD_STREAM or Path(path).is_char_device() or Path(path).is_fifo():
        return "csv"
    extension = Path(name.removesuffix(".gz")).suffix[1:]
    packed = () if name.endswith(".gz") else ("xlsx", "parquet")
    if extension not in (*DELIMITER_OF, *JSON_LINES, *packed):
        raise InputError(
            f"Cannot tell which format to write to {os.fspath(path)}. End its name in .csv, .tsv, "
            ".jsonl (each may take .gz), .xlsx or .parquet."
        )
    return extension


@contextmanager
def open_target(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Standard output, or a file that is replaced only once it is complete."""
    if os.fspath(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif os.fspath(path).lower().endswith(".gz"):
        import gzip

        with replacing(path) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            yield cast("IO[bytes]", packed)
    else:
        with replacing(path) as file:
            yield file
