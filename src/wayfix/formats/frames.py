"""Tables that come by column, as data frames."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from wayfix.core.arrays import Ints
from wayfix.formats.blocks import Block, Coder, Table, rows_per_block
from wayfix.formats.cells import as_text
from wayfix.formats.header import Header, Kind, is_wifi, parse_header
from wayfix.formats.records import records_table

if TYPE_CHECKING:
    import pandas as pd


def encode_series(series: pl.Series, coder: Coder) -> Ints:
    """The code of each value's text."""
    dtype = series.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return coder.encode(map(as_text, series.to_list()))
    if dtype.is_numeric() or dtype == pl.Datetime:  # Spelling a value costs more than finding it.
        series = series.fill_nan(None) if dtype.is_float() else series
        distinct = series.unique().sort()
        texts = distinct.cast(pl.String).fill_null("").str.strip_suffix(".0" * dtype.is_float())
        return coder.encode(texts.to_list()).take(distinct.search_sorted(series).to_numpy())
    return encode_categories(series.cast(pl.String).fill_null("").cast(new_categories()), coder)


def new_categories() -> pl.Categorical:
    return pl.Categorical(pl.Categories.random())


def encode_categories(cells: pl.Series, coder: Coder) -> Ints:
    distinct = cells.unique(maintain_order=True)
    numbers = distinct.to_physical().to_numpy()
    codes = np.zeros(int(numbers.max(initial=0)) + 1, np.int32)
    codes[numbers] = coder.encode(distinct.cast(pl.String).to_list())
    return codes.take(cells.to_physical().to_numpy())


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


def nests_readings(schema: pl.Schema) -> bool:
    return any(is_wifi(name) and dtype == pl.Struct for name, dtype in schema.items())


def polars_table(source: str, frame: pl.DataFrame, names: Sequence[str]) -> Table:
    """A frame in memory, whose rows count from 0. Unlike its own names, `names` may repeat."""
    if nests_readings(frame.schema):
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
