"""The model file: a header with a version and a checksum, then arrays in NumPy's zip format."""

import hashlib
import io
import json
import os
import shutil
import struct
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Arrays
from wayfix.core.errors import InputError

FORMAT_VERSION = 3
MAGIC = b"\x89wayfix\n"
HEADER = struct.Struct("<8sI32s")  # Magic, format version, SHA-256 of all that follows.
MAX_UNPACKED_BYTES = 16 << 30  # Twenty times what a campus of a hundred buildings needs.
MAX_BYTES_IN_MEMORY = 32 << 20  # A larger file is read from a private copy in the temporary folder.


def write(file: IO[bytes], arrays: Arrays) -> None:
    body = io.BytesIO()
    np.savez_compressed(body, allow_pickle=False, **arrays)
    file.write(HEADER.pack(MAGIC, FORMAT_VERSION, hashlib.sha256(body.getbuffer()).digest()))
    file.write(body.getbuffer())


def is_model_file(path: str | os.PathLike[str]) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read(file: IO[bytes], path: object) -> Mapping[str, NDArray[Any]]:
    """The checked arrays. Each is unpacked only when it is asked for. `path` is for messages."""
    header = file.read(HEADER.size)
    if not MAGIC.startswith(header[: len(MAGIC)]):
        raise InputError(f"{path} is not a wayfix model; `wayfix fit` makes one from a survey.")
    _, version, checksum = HEADER.unpack(header.ljust(HEADER.size, b"\0"))
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was saved by a newer wayfix (format {version}; this one reads up to "
            f"{FORMAT_VERSION}), so upgrade wayfix to open it."
        )
    # A copy, so that the model stays as it is whatever then happens to the file.
    body = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115  The arrays will close it.
    with ExitStack() as unless_opened:
        unless_opened.enter_context(body)
        shutil.copyfileobj(file, body)
        body.seek(0)
        if not version or hashlib.file_digest(body, "sha256").digest() != checksum:
            raise InputError(f"{path} is cut short or damaged; copy it again, or fit a new model.")
        arrays = np.lib.npyio.NpzFile(body, own_fid=True, allow_pickle=False)
        unless_opened.pop_all()
    if (
        arrays.zip
        and sum(member.file_size for member in arrays.zip.infolist()) > MAX_UNPACKED_BYTES
    ):
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB."
        )
    return arrays


@contextmanager
def unpacking(path: object) -> Iterator[None]:
    """The checksum rules out damage, so what cannot be unpacked was put together by other means."""
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} has a model's header but was not written by wayfix.") from error


def pack_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, default=lambda number: number.item()).encode(), np.uint8)


def unpack_json(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def within(folder: str, arrays: Arrays) -> Arrays:
    return {f"{folder}/{name}": array for name, array in arrays.items()}


def under(folder: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """Undo `within`."""
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
