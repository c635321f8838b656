"""Laying scans out as a wide or long table, a block of rows at a time."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from wayfix.core.arrays import blocks
from wayfix.core.errors import InputError
from wayfix.core.readings import NOT_HEARD
from wayfix.core.scans import LABELS, Scans
from wayfix.formats.blocks import BLOCK_CELLS
from wayfix.formats.header import Kind, kind_of
from wayfix.formats.messages import quoted

WIDE_BLOCK_CELLS = 8 * BLOCK_CELLS  # Each block pays for every column, so these are larger.


def label_frame(scans: Scans) -> pl.DataFrame:
    """The fields that some scan has, one row per scan, after a column `scan` that counts them."""
    time_us = pl.Series("time", np.round(scans.time_s * 1e6), nan_to_null=True).cast(pl.Int64)
    columns = [
        *(pl.Series(name, scans.xy_m[:, i], nan_to_null=True) for i, name in enumerate("xy")),
        *(pl.Series(name, getattr(scans, name).tolist(), pl.String) for name in LABELS),
        time_us.cast(pl.Datetime("us", "UTC")),
    ]
    numbers = pl.Series("scan", np.arange(1, len(scans) + 1))
    return pl.DataFrame([numbers, *(c for c in columns if c.null_count() < len(scans))])


def scan_frames(scans: Scans, *, long: bool, mark_empty: bool = False) -> Iterator[pl.DataFrame]:
    """At least one frame. `mark_empty` puts 100 in a silent scan, lest it be skipped."""
    labels = label_frame(scans)
    if not long:
        _check_names(scans)
    width = 10 * int(scans.n_heard.mean() if len(scans) else 0) if long else len(scans.ap_ids)
    size = max(WIDE_BLOCK_CELLS // max(width, 1), 1)
    for rows in list(blocks(len(scans), size)) or [slice(0)]:
        if long:
            yield _long_frame(scans[rows], labels[rows])
        else:
            yield _wide_frame(scans[rows], labels[rows], mark_empty)


def _check_names(scans: Scans) -> None:
    for name in scans.ap_ids:
        if kind_of(name) not in (Kind.ACCESS_POINT, Kind.UNCERTAIN):
            raise InputError(
                f"A column named {quoted(name)} would not be read back as an access point. "
                "Write a long table with --long (long=True in Python)."
            )


def _wide_frame(scans: Scans, labels: pl.DataFrame, mark_empty: bool) -> pl.DataFrame:
    if not scans.ap_ids:
        return labels
    levels = scans.to_array()
    if mark_empty:
        levels[scans.n_heard == 0, 0] = NOT_HEARD
    columns = zip(scans.ap_ids, np.ascontiguousarray(levels.T), strict=True)
    aps = [pl.Series(name, column, nan_to_null=True) for name, column in columns]
    return pl.DataFrame(labels.get_columns()[1:] + aps)


def _long_frame(scans: Scans, labels: pl.DataFrame) -> pl.DataFrame:
    # A scan that heard nothing gets one row, with no access point.
    gaps = scans.offsets[:-1][scans.n_heard == 0]
    names = pl.Series("ap", [*scans.ap_ids, None], pl.String)
    rows = labels[np.repeat(np.arange(len(scans)), np.maximum(scans.n_heard, 1))]
    return rows.with_columns(
        names.gather(np.insert(scans.ap_index, gaps, len(scans.ap_ids))),
        pl.Series("rss", np.insert(scans.rss_dbm, gaps, np.nan), nan_to_null=True),
    )
