"""The one batch type: Wi-Fi scans, with whatever is known about where they were taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wayfix.core.arrays import Bools, Floats, Ints, Labels, blocks, group_ids, offsets_of, ranges
from wayfix.core.errors import InputError
from wayfix.core.names import ap_id, ap_key, as_label
from wayfix.core.readings import Readings

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

LABELS = ("floor", "building", "room", "device", "visit")
PER_SCAN = ("xy_m", "time_s", *LABELS)


@dataclass(frozen=True, eq=False, repr=False)
class Scans:
    """Wi-Fi scans, one per row. Only the readings that were heard are stored.

    Get them from `wayfix.read`, `from_array`, `from_dicts` or `from_frame`, and select rows
    with `scans[mask]`, `scans[indices]` or a slice.

    Attributes
    ----------
    ap_ids : the access points' names.
    offsets : (n + 1,) scan i holds readings `offsets[i]` to `offsets[i + 1]`.
    ap_index, rss_dbm : (n_readings,) each reading's access point, ascending in a scan, and level.
    xy_m : (n, 2) positions; NaN where unknown.
    time_s : (n,) Unix seconds; NaN where unknown.
    floor, building, room, device, visit : (n,) text; None where unknown.
    """

    ap_ids: tuple[str, ...]
    offsets: Ints
    ap_index: Ints
    rss_dbm: Floats
    xy_m: Floats
    time_s: Floats
    floor: Labels
    building: Labels
    room: Labels
    device: Labels
    visit: Labels

    @classmethod
    def from_readings(
        cls,
        n_scans: int,
        ap_ids: Sequence[object],
        scan_index: ArrayLike,
        ap_index: ArrayLike,
        rss_dbm: ArrayLike,
        **labels: Any,
    ) -> Scans:
        """Build from valid readings in any order, and label them as in `with_labels`.

        Names of one access point are merged. Of its readings in one scan the strongest stays.
        """
        column_of: dict[str, int] = {}
        columns = np.array([column_of.setdefault(ap_key(ap), len(column_of)) for ap in ap_ids], int)
        names = tuple(ap_id(ap_ids[i]) for i in np.unique(columns, return_index=True)[1])
        width = max(len(names), 1)
        cells = np.asarray(scan_index, np.int64) * width + columns[np.asarray(ap_index, np.intp)]
        levels = np.asarray(rss_dbm, np.float32)
        if (np.diff(cells) <= 0).any():
            order = np.argsort(cells, kind="stable")
            cells = cells[order]
            firsts = np.flatnonzero(np.diff(cells, prepend=-1))
            cells, levels = cells[firsts], np.maximum.reduceat(levels[order], firsts)
        rows, aps = np.divmod(cells, width)
        return cls(
            names,
            offsets_of(np.bincount(rows, minlength=n_scans)),
            aps.astype(np.int32),
            levels,
            np.full((n_scans, 2), np.nan),
            np.full(n_scans, np.nan),
            *(np.full(n_scans, None, object) for _ in LABELS),
        ).with_labels(**labels)

    @classmethod
    def from_array(
        cls, rss_dbm: ArrayLike, ap_ids: Sequence[object] | None = None, **labels: Any
    ) -> Scans:
        """Build from (n_scans, n_aps) levels in dBm, with NaN or 100 for not heard."""
        from wayfix.formats import memory

        return memory.from_array(rss_dbm, ap_ids, **labels)

    @classmethod
    def from_dicts(cls, records: Iterable[Mapping[str, Any]], **options: Any) -> Scans:
        """Build from table rows as dicts, or from dicts like `{"wifi": {bssid: dBm}, "x": 1}`."""
        from wayfix.formats import memory

        return memory.from_dicts(records, **options)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame | pl.DataFrame, **options: Any) -> Scans:
        """Build from a wide or long scan table in pandas or polars."""
        from wayfix.formats import memory

        return memory.from_frame(frame, **options)

    def to_polars(self, *, long: bool = False) -> pl.DataFrame:
        """The scan table, with a column per access point or, if `long`, a row per reading."""
        from wayfix.formats import memory

        return memory.to_polars(self, long=long)

    def to_pandas(self, *, long: bool = False) -> pd.DataFrame:
        """The same table as `to_polars`, in pandas."""
        import pandas as pd

        return pd.DataFrame({c.name: c.to_numpy() for c in self.to_polars(long=long)})

    @classmethod
    def concat(cls, batches: Sequence[Scans]) -> Scans:
        """Join batches end to end, matching access points by name."""
        if len(batches) == 1:
            return batches[0]
        known: dict[str, tuple[int, str]] = {}
        aps, levels_dbm = [], []
        for batch in batches:  # One at a time: sorting all readings takes far more memory.
            found = (known.setdefault(ap_key(ap), (len(known), ap))[0] for ap in batch.ap_ids)
            columns = np.fromiter(found, np.int32)[batch.ap_index]
            order = np.argsort(batch.scan_index * len(known) + columns, kind="stable")
            aps.append(columns[order])
            levels_dbm.append(batch.rss_dbm[order])
        return cls(
            tuple(ap for _, ap in known.values()),
            offsets_of(np.concatenate([batch.n_heard for batch in batches])),
            np.concatenate(aps),
            np.concatenate(levels_dbm),
            *(np.concatenate([getattr(batch, name) for batch in batches]) for name in PER_SCAN),
        )

    def with_labels(self, **labels: Any) -> Scans:
        """Set `xy_m`, `time_s`, `floor`, `building`, `room`, `device` or `visit`.

        Each takes a value per scan, or one for all; None clears it.
        """
        columns: dict[str, Any] = {}
        for name, values in labels.items():
            if name not in PER_SCAN:
                raise InputError(f"Scans have no {name!r}; they have {', '.join(PER_SCAN)}.")
            shape = getattr(self, name).shape
            try:
                column = np.broadcast_to(
                    np.array(values, object if name in LABELS else float), shape
                )
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"{name} needs one value, or an array of shape {shape}."
                ) from error
            if name in LABELS:
                items = column.tolist()
                text = {item: as_label(item) for item in set(items)}
                column = np.array([text.get(item) for item in items], object)
            elif np.isinf(column).any():
                raise InputError(f"{name} holds an infinite number; use NaN for unknown.")
            columns[name] = column.copy()
        return replace(self, **columns)

    def without_places(self) -> Scans:
        """The scans as a device would send them: only `device` and `time_s` stay."""
        return self.with_labels(xy_m=np.nan, floor=None, building=None, room=None, visit=None)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        labelled = np.count_nonzero(self.is_labelled)
        return f"<{len(self):,} scans ({labelled:,} labelled), {len(self.ap_ids):,} access points>"

    def __getitem__(self, rows: slice | int | Sequence[int] | NDArray[Any]) -> Scans:
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        counts = self.n_heard[chosen]
        readings = ranges(self.offsets[chosen], counts)
        return Scans(
            self.ap_ids,
            offsets_of(counts),
            self.ap_index[readings],
            self.rss_dbm[readings],
            *(getattr(self, name)[chosen] for name in PER_SCAN),
        )

    @cached_property
    def n_heard(self) -> Ints:
        """How many access points each scan heard."""
        return np.diff(self.offsets)

    @property
    def scan_index(self) -> Ints:
        """The scan that each reading belongs to."""
        return np.repeat(np.arange(len(self)), self.n_heard)

    @property
    def has_position(self) -> Bools:
        known: Bools = ~np.isnan(self.xy_m.sum(axis=1))
        return known

    @property
    def is_labelled(self) -> Bools:
        """Which scans have a position or a room, and so can serve as a survey."""
        labelled: Bools = self.has_position | self.room.astype(bool)
        return labelled

    def as_dict(self, row: int) -> dict[str, float]:
        """One scan as `{access point: dBm}`."""
        row = range(len(self))[row]
        own = slice(self.offsets[row], self.offsets[row + 1])
        names = map(self.ap_ids.__getitem__, self.ap_index[own].tolist())
        return dict(zip(names, self.rss_dbm[own].tolist(), strict=True))

    def readings_of(self, rows: Ints) -> Readings:
        """The readings of some scans, without their labels."""
        counts = self.n_heard[rows]
        chosen = ranges(self.offsets[rows], counts)
        scan = np.repeat(np.arange(len(rows)), counts)
        return Readings(
            (len(rows), len(self.ap_ids)), scan, self.ap_index[chosen], self.rss_dbm[chosen]
        )

    def blocks(self) -> Iterator[Readings]:
        """All readings, a few hundred scans at a time."""
        return (self.readings_of(np.arange(rows.start, rows.stop)) for rows in blocks(len(self)))

    def keep_readings(self, keep: Bools) -> Scans:
        """The same scans with only some of their readings."""
        offsets = offsets_of(keep.astype(np.int64))[self.offsets]
        return replace(
            self, offsets=offsets, ap_index=self.ap_index[keep], rss_dbm=self.rss_dbm[keep]
        )

    def columns_in(self, ap_ids: Sequence[str]) -> Ints:
        """Where each of our access points stands in `ap_ids`; -1 if it is not there."""
        column_of = {ap_key(ap): column for column, ap in enumerate(ap_ids)}
        return np.array([column_of.get(ap_key(ap), -1) for ap in self.ap_ids], np.int32)

    def on_aps(self, ap_ids: Sequence[str]) -> Scans:
        """The same scans over exactly these access points; other readings are left out."""
        columns = self.columns_in(ap_ids)[self.ap_index]
        kept = self.keep_readings(columns >= 0)
        columns = columns[columns >= 0]
        order = np.argsort(kept.scan_index * len(ap_ids) + columns, kind="stable")
        return replace(
            kept, ap_ids=tuple(ap_ids), ap_index=columns[order], rss_dbm=kept.rss_dbm[order]
        )

    def heard_aps(self) -> list[str]:
        """The access points that some scan heard, in an order that no file layout affects."""
        heard = np.flatnonzero(np.bincount(self.ap_index, minlength=len(self.ap_ids)))
        return sorted((self.ap_ids[ap] for ap in heard), key=ap_key)

    def to_array(self) -> Floats:
        """Levels as (n_scans, n_aps) with NaN for not heard. Dense, so mind the size."""
        dense = np.full((len(self), len(self.ap_ids)), np.nan, np.float32)
        dense[self.scan_index, self.ap_index] = self.rss_dbm
        return dense

    def spot_ids(self) -> Ints:
        """Number the distinct labelled spots."""
        return group_ids(self.building, self.floor, self.room, *self.xy_m.T)
