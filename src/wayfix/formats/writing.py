"""Writing scan tables and fix tables."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

from numpy.typing import NDArray

from wayfix.core.arrays import blocks
from wayfix.core.atomic import replacing
from wayfix.core.errors import InputError
from wayfix.core.fixes import COLUMNS, Fixes
from wayfix.core.scans import Scans
from wayfix.formats.cells import escape_formula
from wayfix.formats.files import STANDARD_STREAM

DELIMITER_OF = {"csv": ",", "tsv": "\t"}
JSON_LINES = ("jsonl", "ndjson")
FIX_DECIMALS = 3  # Millimetres.
FIX_BLOCK_ROWS = 65_536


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
def _output(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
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


def write_scans(scans: Scans, path: str | os.PathLike[str], *, long: bool = False) -> None:
    """Write a scan table, wide or `long`, in the format of the extension; "-" is CSV on stdout."""
    from wayfix.formats import export, sinks

    extension = table_format(path)
    with _output(path) as file:
        if extension in JSON_LINES and not long:
            sinks.write_wifi_objects(scans, file)
        else:
            frames = export.scan_frames(scans, long=long, mark_empty=True)
            sinks.write_frames(frames, file, extension)


def write_fixes(fixes: Fixes, path: str | os.PathLike[str]) -> None:
    """Write a fix table in the format of the extension; "-" is CSV on standard output."""
    extension = table_format(path)
    # Adding 0 turns -0.0 into 0.0.
    metres = {name: getattr(fixes, name).astype(float) for name in ("x", "y", "radius")}
    rounded = replace(fixes, **{name: m.round(FIX_DECIMALS) + 0.0 for name, m in metres.items()})
    with _output(path) as file:
        if extension in DELIMITER_OF:  # Without polars, whose import outlasts locating a scan.
            write_rows([COLUMNS], file, extension)
            for rows in blocks(len(fixes), FIX_BLOCK_ROWS):
                columns = (_cells(getattr(rounded, name)[rows]) for name in COLUMNS)
                write_rows(zip(*columns, strict=True), file, extension)
        else:
            from wayfix.formats import sinks

            sinks.write_frames(iter([rounded.to_polars()]), file, extension)


def _cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype == bool:
        return ["true" if value else "false" for value in values.tolist()]
    if values.dtype == object:
        return [label and escape_formula(label) for label in values.tolist()]
    return [value if value == value else None for value in values.tolist()]


def write_rows(rows: Iterable[Sequence[Any]], file: IO[bytes], extension: str) -> None:
    """Write rows of ready cells as CSV or TSV."""
    text = io.StringIO()
    csv.writer(text, delimiter=DELIMITER_OF[extension], lineterminator="\n").writerows(rows)
    file.write(text.getvalue().encode())
