"""Where blocks wait until the rest of their table has been seen."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Arrays, decode, encode


class Spool(ExitStack):
    """Records of named arrays, which can be gone through any number of times once all are in.

    If `on_disk`, all but the first go to a temporary file that has no name and ends with the spool.
    """

    def __init__(self, *, on_disk: bool) -> None:
        super().__init__()
        self._on_disk = on_disk
        self._held: list[Arrays] = []
        self._file: IO[bytes] | None = None
        self._offsets: list[int] = []

    def __len__(self) -> int:
        return len(self._held) + len(self._offsets)

    def add(self, record: Arrays) -> None:
        if not (self._on_disk and self._held):
            self._held.append(record)
            return
        import tempfile

        try:
            # Unbuffered, so that a full disk shows here and not on closing.
            self._file = self._file or self.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            self._offsets.append(self._file.tell())
            _save(self._file, record)
        except OSError as error:
            cure = "Free some space there, or set TMPDIR to another folder"
            problem = f"cannot keep temporary data ({error.strerror or 'it is full'}). {cure}"
            raise OSError(error.errno, problem, tempfile.gettempdir()) from error

    def __iter__(self) -> Iterator[Arrays]:
        yield from self._held
        if self._file:
            for offset in self._offsets:
                self._file.seek(offset)
                yield _load(self._file)


def _save(file: IO[bytes], record: Arrays) -> None:
    texts = {name: encode(array) for name, array in record.items() if array.dtype == object}
    kinds = {name: texts[name][1] if name in texts else a.dtype.str for name, a in record.items()}
    np.save(file, np.frombuffer(json.dumps(kinds).encode(), np.uint8))
    for name, array in record.items():
        np.save(file, _narrowed(texts[name][0] if name in texts else array))


def _load(file: IO[bytes]) -> Arrays:
    return {
        name: np.load(file).astype(kind) if isinstance(kind, str) else decode(np.load(file), kind)
        for name, kind in json.loads(np.load(file).tobytes()).items()
    }


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that loses nothing: a level in dBm mostly fits a byte."""
    for dtype in (np.int8, np.int16, np.int32):
        with np.errstate(invalid="ignore"):
            narrow = array.astype(dtype)
        if (narrow == array).all():
            return narrow
    return array
