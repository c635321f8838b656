"""From a path to bytes, and from bytes to text."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO, TypeAlias

from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.messages import note

if TYPE_CHECKING:
    import zipfile

File: TypeAlias = "Path | zipfile.Path"

STANDARD_STREAM = "-"
# Given every code page to choose from, a detector takes one umlaut among numbers for Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@contextmanager
def decoding(source: object, what: str) -> Iterator[None]:
    """Blame the file for whatever a library raises on it; they all have errors of their own."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A panic in Rust is not an Exception.
        raise InputError(
            f"{source} cannot be read as {what}: it is cut short, damaged, locked with a password "
            "or something else. Save or download it again."
        ) from error


@contextmanager
def accessing(source: object) -> Iterator[None]:
    """Report a missing or forbidden file as a fault in the input."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or source}: {error.strerror}.") from error


def read_bytes(file: File | None) -> bytes:
    """The content of a file, a member of a zip or (None) standard input, out of any gzip."""
    if file is None:
        data = _drain("standard input", sys.stdin.buffer, limits.MAX_FILE_BYTES, "bytes")
    elif isinstance(file, Path):
        with accessing(file), file.open("rb") as stream:
            limits.check(file, file.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            data = _drain(file, stream, limits.MAX_FILE_BYTES, "bytes")
    else:
        with decoding(file, "part of a zip file"):
            size = file.root.getinfo(file.at).file_size
            limits.check(file, size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
            data = file.read_bytes()
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip

    name = file or "standard input"
    with decoding(name, "gzip"), gzip.open(io.BytesIO(data)) as unpacked:
        return _drain(name, unpacked, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")


def _drain(source: object, stream: io.BufferedIOBase | BinaryIO, limit: int, what: str) -> bytes:
    data = io.BytesIO()
    while piece := stream.read(2**24):
        data.write(piece)
        limits.check(source, data.tell(), limit, what)
    return data.getvalue()


@contextmanager
def open_text(source: object, data: bytes) -> Iterator[TextIO]:
    """The bytes as lines of text, with their endings as they are."""
    import chardet

    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    encoding = (found["encoding"] or "").lower()
    cure = "Save it as CSV in UTF-8, xlsx, Parquet or JSON Lines."
    if not encoding:
        raise InputError(f"{source} is not a table in a format that wayfix reads. {cure}")
    try:
        yield io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
    except UnicodeError as error:
        raise InputError(f"{source} is not text in one known encoding. {cure}") from error
    if encoding.endswith("1252"):
        note(source, "read as Windows-1252. If labels look wrong, save it as UTF-8.")


def read_lines(file: File) -> list[str]:
    """The lines of a small text file, without their endings."""
    with open_text(file, read_bytes(file)) as text:
        return [line.strip() for line in text]
