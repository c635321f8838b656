"""Scans from and to arrays, dicts and data frames. Every row is a scan, even an empty one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wayfix.core.arrays import Floats, blocks
from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Block, Table, rows_per_block
from wayfix.formats.header import numbered_aps, parse_header
from wayfix.formats.levels import Scale
from wayfix.formats.records import records_table
from wayfix.formats.tables import table_scans

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


def from_array(
    rss_dbm: ArrayLike,
    ap_ids: Sequence[object] | None = None,
    *,
    not_heard: float | None = None,
    unit: str = "dbm",
    **labels: Any,
) -> Scans:
    """See `Scans.from_array`."""
    cure = "The levels must be numbers in an array of shape (n_scans, n_access_points)."
    try:
        levels: Floats = np.atleast_2d(np.ma.filled(np.ma.asarray(rss_dbm, float), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(cure) from error
    if levels.ndim != 2:
        raise InputError(cure)
    width = levels.shape[1]
    names = numbered_aps(width) if ap_ids is None else list(map(str, ap_ids))
    if len(names) != width:
        raise InputError(f"The array has {width:,} columns, but ap_ids has {len(names):,} names.")
    header = parse_header("the array", names, aps=range(width))
    scale = Scale(not_heard, unit)
    table = Table("the array", header, _array_blocks(levels, scale), "row")
    return table_scans(table, scale).with_labels(**labels)


def _array_blocks(levels: Floats, scale: Scale) -> Iterator[Block]:
    width = max(levels.shape[1], 1)
    for rows in blocks(len(levels), rows_per_block(width)):
        cells = levels[rows].ravel()
        at = np.flatnonzero(~scale.is_silence(cells))
        yield Block(
            np.arange(rows.start, rows.stop), width, np.arange(len(at)) + 1, [""], cells[at], at
        )


def from_dicts(records: Iterable[Mapping[str, Any]], **options: Any) -> Scans:
    """See `Scans.from_dicts`. The options are `not_heard` and `unit`, as in `read`."""
    rows = [records] if isinstance(records, Mapping) else records
    return table_scans(records_table("the dicts", enumerate(rows), "item"), Scale(**options))


def from_frame(frame: pd.DataFrame | pl.DataFrame, **options: Any) -> Scans:
    """See `Scans.from_frame`. The options are `not_heard` and `unit`, as in `read`."""
    import polars as pl

    from wayfix.formats.frames import pandas_table, polars_table

    if isinstance(frame, pl.DataFrame):
        table = polars_table("the frame", frame, frame.columns)
    elif hasattr(frame, "iloc") and hasattr(frame, "columns"):
        table = pandas_table("the frame", frame)
    else:
        raise InputError(f"Expected a pandas or polars DataFrame, not {type(frame).__name__}.")
    return table_scans(table, Scale(**options))


def to_polars(scans: Scans, *, long: bool = False) -> pl.DataFrame:
    """See `Scans.to_polars`."""
    import polars as pl

    from wayfix.formats.export import scan_frames

    return pl.concat(scan_frames(scans, long=long))
