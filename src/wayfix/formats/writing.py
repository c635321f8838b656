"""Writing scan tables and fix tables."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import IO, Any

from numpy.typing import NDArray

from wayfix.core.arrays import blocks
from wayfix.core.fixes import COLUMNS, Fixes
from wayfix.core.scans import Scans
from wayfix.formats.cells import escape_formula
from wayfix.formats.targets import DELIMITER_OF, JSON_LINES, open_target, table_format

FIX_DECIMALS = 3  # Millimetres.
FIX_BLOCK_ROWS = 65_536


def write_scans(scans: Scans, path: str | os.PathLike[str], *, long: bool = False) -> None:
    """Write a scan table, wide or `long`, in the format of the extension; "-" is CSV on stdout."""
    from wayfix.formats import export, sinks

    extension = table_format(path)
    with open_target(path) as file:
        if extension in JSON_LINES and not long:
            sinks.write_wifi_objects(scans, file)
        else:
            frames = export.scan_frames(scans, long=long, mark_empty=True)
            sinks.write_frames(frames, file, extension)


def write_fixes(fixes: Fixes | Iterable[Fixes], path: str | os.PathLike[str]) -> None:
    """Write fixes, or blocks of them as they come, as a table in the format of the extension.

    "-" is CSV on standard output.
    """
    extension = table_format(path)
    rounded = map(_rounded, started(fixes))
    with open_target(path) as file:
        if extension in DELIMITER_OF:  # Without polars, whose import outlasts locating a scan.
            file.write(f"{DELIMITER_OF[extension].join(COLUMNS)}\n".encode())
            for block in rounded:
                _write_delimited(block, file, DELIMITER_OF[extension])
        else:
            from wayfix.formats import sinks

            sinks.write_frames(map(Fixes.to_polars, rounded), file, extension)


def started(fixes: Fixes | Iterable[Fixes]) -> Iterator[Fixes]:
    """At least one block. The first is made at once, so that bad input leaves no output."""
    rest = iter([fixes] if isinstance(fixes, Fixes) else fixes)
    return chain([next(rest, Fixes.unknown(0))], rest)


def _rounded(fixes: Fixes) -> Fixes:
    # Adding 0 turns -0.0 into 0.0.
    metres = {name: getattr(fixes, name).astype(float) for name in ("x", "y", "radius")}
    return replace(fixes, **{name: m.round(FIX_DECIMALS) + 0.0 for name, m in metres.items()})


def _write_delimited(fixes: Fixes, file: IO[bytes], delimiter: str) -> None:
    for rows in blocks(len(fixes), FIX_BLOCK_ROWS):
        columns = (_cells(getattr(fixes, name)[rows], delimiter) for name in COLUMNS)
        file.write(
            "".join(delimiter.join(row) + "\n" for row in zip(*columns, strict=True)).encode()
        )


def _cells(values: NDArray[Any], delimiter: str) -> list[str]:
    items = values.tolist()
    if values.dtype == bool:
        return ["true" if item else "false" for item in items]
    if values.dtype != object:
        return [str(item) if item == item else "" for item in items]
    cell_of = {label: _label_cell(label or "", delimiter) for label in set(items)}
    return [cell_of[item] for item in items]


def _label_cell(label: str, delimiter: str) -> str:
    # Before Python 3.13, csv.writer leaves a carriage return unquoted when lines end in "\n".
    text = escape_formula(label)
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(f'"\r\n{delimiter}') else text
