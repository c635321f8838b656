"""Answers: where each scan was taken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Floats, Labels

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

COLUMNS = ("x", "y", "floor", "building", "room", "radius", "known")


class Fix(NamedTuple):
    """Where one scan was taken. A field that the survey gives no meaning to is None.

    The true position lies within `radius` metres 90% of the time. `confidence` is the model's
    probability for the room or, without rooms, the floor. Unless `known`, all else is None.
    """

    x: float | None = None
    y: float | None = None
    floor: str | None = None
    building: str | None = None
    room: str | None = None
    radius: float | None = None
    known: bool = False
    confidence: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Fixes:
    """The fields of `Fix` as arrays, one row per scan. A missing number is NaN."""

    x: Floats
    y: Floats
    floor: Labels
    building: Labels
    room: Labels
    radius: Floats
    known: Bools
    confidence: Floats

    @classmethod
    def unknown(cls, n_scans: int) -> Fixes:
        """Rows to fill in."""
        x, y, radius, confidence = np.full((4, n_scans), np.nan)
        floor, building, room = np.empty((3, n_scans), object)
        return cls(x, y, floor, building, room, radius, np.zeros(n_scans, bool), confidence)

    @classmethod
    def of(cls, rows: Sequence[Fix]) -> Fixes:
        fixes = cls.unknown(len(rows))
        for name, column in zip(Fix._fields, zip(*rows, strict=True), strict=False):
            getattr(fixes, name)[:] = column  # NumPy turns None into NaN.
        return fixes

    @property
    def xy_m(self) -> Floats:
        return np.column_stack([self.x, self.y])

    def __len__(self) -> int:
        return len(self.known)

    def __repr__(self) -> str:
        return f"<{len(self):,} fixes ({np.count_nonzero(self.known):,} known)>"

    def __getitem__(self, row: int) -> Fix:
        values = [getattr(self, name).item(row) for name in Fix._fields]
        return Fix._make([None if value != value else value for value in values])

    def __iter__(self) -> Iterator[Fix]:
        columns = (getattr(self, name) for name in Fix._fields)
        return map(Fix, *(np.where(c == c, c, np.array(None)).tolist() for c in columns))

    def to_polars(self) -> pl.DataFrame:
        """The fix table, with nulls for empty cells."""
        import polars as pl

        columns = {name: getattr(self, name) for name in COLUMNS}
        return pl.DataFrame(
            pl.Series(name, values.tolist(), pl.String)
            if values.dtype == object
            else pl.Series(name, values, nan_to_null=True)
            for name, values in columns.items()
        )

    def to_pandas(self) -> pd.DataFrame:
        """The fix table in pandas."""
        import pandas as pd

        return pd.DataFrame({name: getattr(self, name) for name in COLUMNS})
