"""Tables that come by column: data frames and Parquet."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wayfix.core.arrays import Ints
from wayfix.formats import limits
from wayfix.formats.blocks import Block, Coder, Table, rows_per_block
from wayfix.formats.cells import as_text
from wayfix.formats.files import decoding
from wayfix.formats.header import Header, Kind, is_wifi, parse_header
from wayfix.formats.records import records_table

if TYPE_CHECKING:
    import pandas as pd


def encode_series(series: pl.Series, coder: Coder) -> Ints:
    """The code of each value's text."""
    dtype = series.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return coder.encode(map(as_text, series.to_list()))
    texts = series.cast(pl.String)
    if dtype.is_float():
        texts = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    categories = pl.Categories.random()
    codes = texts.fill_null("").cast(pl.Categorical(categories))
    return coder.encode(categories.to_series().to_list()).take(codes.to_physical().to_numpy())


def frame_blocks(header: Header, frames: Iterable[pl.DataFrame], line: int = 1) -> Iterator[Block]:
    """A block for each piece of a frame. Columns of levels skip the detour through text."""
    for frame in frames:
        numeric = np.array([dtype.is_numeric() for dtype in frame.dtypes], bool)
        numeric &= header.kinds != Kind.FIELD
        coder = Coder()
        codes = np.zeros(frame.shape, np.int32)
        for column in np.flatnonzero(~numeric).tolist():
            codes[:, column] = encode_series(frame.to_series(column), coder)
        texts = coder.texts
        columns = np.flatnonzero(numeric)
        numbers = frame[:, columns.tolist()].to_numpy().astype(float, copy=False)
        rows, at = np.nonzero(~np.isnan(numbers))
        codes[rows, columns[at]] = len(texts) + np.arange(len(rows))
        yield Block(
            line + np.arange(len(frame)), frame.width, codes.ravel(), texts, numbers[rows, at]
        )
        line += len(frame)


def _nests_readings(schema: pl.Schema) -> bool:
    return any(is_wifi(name) and dtype == pl.Struct for name, dtype in schema.items())


def polars_table(source: str, frame: pl.DataFrame, names: Sequence[str]) -> Table:
    """A frame in memory, whose rows count from 0. Unlike its own names, `names` may repeat."""
    if _nests_readings(frame.schema):
        return records_table(source, enumerate(frame.iter_rows(named=True)), "row")
    header = parse_header(source, names)
    pieces = frame.iter_slices(rows_per_block(frame.width))
    return Table(source, header, frame_blocks(header, pieces, line=0), "row")


def pandas_table(source: str, frame: pd.DataFrame) -> Table:
    """The same for pandas, without pyarrow. A named index counts as columns."""
    if any(is_wifi(name) and column.dtype == object for name, column in frame.items()):
        filled = frame.astype(object).where(frame.notna(), None)
        return records_table(source, enumerate(filled.to_dict("records")), "row")
    levels = [i for i, name in enumerate(frame.index.names) if name not in (None, *frame.columns)]
    named = [(frame.index.names[i], frame.index.get_level_values(i)) for i in levels]
    named += frame.items()
    columns = {}
    for i, (_, column) in enumerate(named):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            columns[str(i)] = pl.Series(column.to_numpy())
        else:
            values = column.to_numpy(object, na_value=None)
            columns[str(i)] = pl.Series(list(map(as_text, values)), dtype=pl.String)
    return polars_table(source, pl.DataFrame(columns), [str(name) for name, _ in named])


def parquet_table(source: str, data: bytes) -> Table:
    """A Parquet file, unpacked a block at a time."""
    with decoding(source, "Parquet"):
        scan = pl.scan_parquet(io.BytesIO(data))
        schema = scan.collect_schema()
        limits.check(
            source, scan.select(pl.len()).collect().item(), limits.MAX_PARQUET_ROWS, "rows"
        )
        if _nests_readings(schema):
            return polars_table(source, scan.collect(), schema.names())
        header = parse_header(source, schema.names())

    def blocks() -> Iterator[Block]:
        with decoding(source, "Parquet"):
            pieces = scan.collect_batches(chunk_size=rows_per_block(len(header.names)))
            yield from map(Block.without_empty_rows, frame_blocks(header, pieces))

    return Table(source, header, blocks(), "row")
