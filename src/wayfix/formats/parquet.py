"""Parquet files."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from wayfix.formats import limits
from wayfix.formats.blocks import Block, Table, rows_per_block
from wayfix.formats.files import decoding
from wayfix.formats.frames import frame_blocks, nests_readings
from wayfix.formats.header import parse_header
from wayfix.formats.records import records_table


@contextmanager
def open_parquet(
    source: str, pieces: Iterator[bytes], path: Path | None, *, on_disk: bool
) -> Iterator[Table]:
    """Its index stands at its end, so what comes through a pipe or gzip is copied first."""
    if path and path.is_file():
        with path.open("rb") as file:
            if file.read(4) == b"PAR1":
                file.seek(0)
                yield _table(source, file, on_disk)
                return
    with tempfile.TemporaryFile() if on_disk else io.BytesIO() as copy:
        copy.writelines(pieces)
        copy.seek(0)
        yield _table(source, copy, on_disk)


def _table(source: str, file: IO[bytes], on_disk: bool) -> Table:
    with decoding(source, "Parquet"):
        scan = pl.scan_parquet(file)
        schema = scan.collect_schema()
        if not on_disk:
            n_rows = scan.select(pl.len()).collect().item()
            limits.check(source, n_rows, limits.MAX_PARQUET_ROWS, "rows")

    width = sum(len(t.fields) if isinstance(t, pl.Struct) else 1 for t in schema.dtypes())

    def frames() -> Iterator[pl.DataFrame]:
        with decoding(source, "Parquet"):
            yield from scan.collect_batches(chunk_size=rows_per_block(width))

    if nests_readings(schema):
        records = (record for frame in frames() for record in frame.iter_rows(named=True))
        return records_table(source, enumerate(records), "row", on_disk=on_disk)
    header = parse_header(source, schema.names())
    blocks = map(Block.without_empty_rows, frame_blocks(header, frames()))
    return Table(source, header, blocks, "row")
