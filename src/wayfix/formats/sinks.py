"""Writing frames, block by block, in each file format."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np
import polars as pl
import polars.selectors as cs
from polars.io.plugins import register_io_source

from wayfix.core.arrays import blocks
from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats.cells import escape_formula
from wayfix.formats.export import label_frame
from wayfix.formats.targets import DELIMITER_OF, JSON_LINES

SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_CHARACTERS = 1_048_576, 16_384, 32_767


def write_frames(frames: Iterator[pl.DataFrame], file: IO[bytes], extension: str) -> None:
    """Write at least one frame, all with the same columns, as one table."""
    if extension == "parquet":
        _write_parquet(frames, file)
    elif extension == "xlsx":
        _write_sheet(map(_with_iso_times, frames), file)
    elif extension in JSON_LINES:
        for frame in frames:
            file.write(_with_iso_times(frame).write_ndjson().encode())
    else:
        for number, frame in enumerate(frames):
            file.write(delimited(frame, DELIMITER_OF[extension], with_header=number == 0))


def _write_parquet(frames: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    first, faults = next(frames), []

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from chain([first], frames)
        except Exception as fault:  # Polars would turn it into an error of its own.
            faults.append(fault)

    table = register_io_source(source, schema=first.schema)
    table.sink_parquet(file, row_group_size=max(len(first), 1))
    if faults:
        raise faults[0]


def delimited(frame: pl.DataFrame, delimiter: str, *, with_header: bool) -> bytes:
    safe = _escaped(_with_iso_times(frame))
    text = safe.write_csv(separator=delimiter, include_header=with_header, float_scientific=False)
    return text.encode()


def _with_iso_times(frame: pl.DataFrame) -> pl.DataFrame:
    # Text, even in a workbook: its date cells have no zone and stop at milliseconds.
    return frame.with_columns(cs.datetime().dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ"))


def _escaped(frame: pl.DataFrame) -> pl.DataFrame:
    columns = []
    for column in frame.select(cs.string()):
        texts = column.drop_nulls().unique().to_list()
        changes = {text: safe for text in texts if (safe := escape_formula(text)) != text}
        columns.append(column.replace(changes) if changes else column)
    escaped = frame.with_columns(columns)
    escaped.columns = list(map(escape_formula, frame.columns))
    return escaped


def _write_sheet(frames: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        writer_of = {str: sheet.write_string, bool: sheet.write_boolean}
        first = next(frames)
        # Through text, so that a float32 level shows as -61.3 and not as -61.29999923706055.
        short = cs.by_dtype(pl.Float32).cast(pl.String).cast(pl.Float64)
        rows = (row for f in chain([first], frames) for row in f.with_columns(short).iter_rows())
        for number, row in enumerate(chain([first.columns], rows)):
            for column, value in enumerate(row):
                if value is None:
                    continue
                if writer_of.get(type(value), sheet.write_number)(number, column, value):
                    raise InputError(
                        f"A worksheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} cells of "
                        f"{SHEET_CELL_CHARACTERS:,} characters at most. Write CSV or Parquet."
                    )


def write_wifi_objects(scans: Scans, file: IO[bytes]) -> None:
    """JSON Lines with each scan's readings under "wifi", which leaves out what was not heard."""
    labels, names = _with_iso_times(label_frame(scans)), np.array(scans.ap_ids, object)
    distinct, codes = np.unique(scans.rss_dbm, return_inverse=True)
    numbers = [int(level) if level % 1 == 0 else float(str(level)) for level in distinct]
    aps, levels = names[scans.ap_index], np.array(numbers, object)[codes]
    for rows in blocks(len(scans)):
        lines = []
        for row in labels[rows].iter_rows(named=True):
            number = row.pop("scan")
            heard = slice(*scans.offsets[number - 1 : number + 1])
            record = {name: value for name, value in row.items() if value is not None}
            record["wifi"] = dict(zip(aps[heard], levels[heard], strict=True))
            lines.append(json.dumps(record, ensure_ascii=False) + "\n")
        file.write("".join(lines).encode())
