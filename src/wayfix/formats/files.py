"""From a path to bytes, whole or in pieces."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from wayfix.core.errors import InputError
from wayfix.core.progress import Progress, silent
from wayfix.formats import limits

if TYPE_CHECKING:
    import zipfile

File: TypeAlias = "Path | zipfile.Path"

STANDARD_STREAM = "-"
GZIP = b"\x1f\x8b"
PIECE_BYTES = 2 * 2**20
KEPT_PIECES = 32  # Of a gzip file whose size is not yet known.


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


def name_of(file: File | None) -> str:
    return "standard input" if file is None else str(file)


def read_bytes(file: File | None) -> bytes:
    """The content of a file, a member of a zip or (None) standard input, out of any gzip."""
    return b"".join(read_pieces(file))


def read_pieces(
    file: File | None, *, is_held: bool = True, progress: Progress = silent
) -> Generator[bytes, None, None]:
    """The same, a few megabytes at a time. Its size is limited only if all of it `is_held`."""
    name = name_of(file)
    if file is None:
        yield from _content(name, sys.stdin.buffer, is_held=is_held)
    elif isinstance(file, Path):
        with accessing(file), file.open("rb") as stream:
            size, done = file.stat().st_size, 0
            limits.check(file, size * is_held, limits.MAX_FILE_BYTES, "bytes")
            for piece in _content(name, stream, is_held=is_held):
                if size:  # A pipe has none.
                    progress((stream.tell() - done) / size)
                    done = stream.tell()
                yield piece
    else:
        with decoding(file, "part of a zip file"), file.open("rb") as member:
            size = file.root.getinfo(file.at).file_size
            limits.check(file, size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
            yield from _content(name, member)


def _content(source: str, stream: IO[bytes], *, is_held: bool = True) -> Iterator[bytes]:
    """What an open file holds, out of any gzip.

    What `is_held` and has no known size is drained at once, to refuse too much before any parsing.
    """
    head = stream.read(len(GZIP))
    if head == GZIP:
        return _measured(source, stream) if is_held else _unpacked(source, stream.read)
    if not is_held:
        return in_pieces(stream, head)
    pieces = limits.capped(source, in_pieces(stream, head), limits.MAX_FILE_BYTES, "bytes")
    return pieces if stream.seekable() else iter(list(pieces))


def in_pieces(stream: IO[bytes] | io.BufferedIOBase, head: bytes = b"") -> Iterator[bytes]:
    # On to the end of a line, so as not to cut a character in two.
    while piece := head + stream.read(PIECE_BYTES) + stream.readline(PIECE_BYTES):
        yield piece
        head = b""


def _measured(source: str, stream: IO[bytes]) -> Iterator[bytes]:
    """A large gzip file is unpacked twice: first only to learn that it keeps within the limit."""
    packed = stream if stream.seekable() else io.BytesIO()
    start = packed.tell()

    def read(size: int) -> bytes:
        data = stream.read(size)
        if packed is not stream:
            packed.write(data)
        return data

    limit = limits.MAX_UNPACKED_BYTES
    pieces = limits.capped(source, _unpacked(source, read), limit, "bytes when unpacked")
    kept = list(islice(pieces, KEPT_PIECES))
    if not sum(map(len, pieces)):
        return iter(kept)
    packed.seek(start)
    return _unpacked(source, packed.read)


def _unpacked(source: str, read: Callable[[int], bytes]) -> Iterator[bytes]:
    import gzip

    head = io.BytesIO(GZIP)  # A pipe cannot be wound back.
    rewound: Any = SimpleNamespace(read=lambda size: head.read(size) or read(size))
    with decoding(source, "gzip"), gzip.GzipFile(fileobj=rewound, mode="rb") as unpacked:
        yield from in_pieces(unpacked)
