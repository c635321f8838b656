"""Rows that have been parsed, and wait for what only their whole table can tell."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple, Self

import numpy as np

from wayfix.core.arrays import Arrays, Bools, Floats, Ints
from wayfix.formats.spool import Spool

ROW_WEIGHT = 8  # A row's fields take about as much memory as this many readings.


class Draft(NamedTuple):
    """Rows with their fields, and `counts` numbers for each: the `levels` of some `aps`."""

    fields: Arrays
    counts: Ints
    aps: Ints
    levels: Floats

    @classmethod
    def concat(cls, drafts: Sequence[Self]) -> Self:
        if len(drafts) == 1:
            return drafts[0]
        fields, *numbers = zip(*drafts, strict=True)
        joined = {name: np.concatenate([own[name] for own in fields]) for name in fields[0]}
        return cls(joined, *map(np.concatenate, numbers))

    def where(self, keep: Bools) -> Self:
        if keep.all():
            return self
        fields = {name: values[keep] for name, values in self.fields.items()}
        kept = keep.repeat(self.counts)
        return type(self)(fields, self.counts[keep], self.aps[kept], self.levels[kept])


class Drafts(ExitStack):
    """A table's drafts. Their `numbers` can be gone through without the cost of their fields."""

    def __init__(self, *, on_disk: bool) -> None:
        super().__init__()
        self._fields = self.enter_context(Spool(on_disk=on_disk))
        self.numbers = self.enter_context(Spool(on_disk=on_disk))

    def add(self, draft: Draft, lines: Ints) -> None:
        self._fields.add(draft.fields)
        self.numbers.add(
            {"lines": lines, "counts": draft.counts, "aps": draft.aps, "levels": draft.levels}
        )

    def __iter__(self) -> Iterator[Draft]:
        for fields, numbers in zip(self._fields, self.numbers, strict=True):
            lines, *rest = numbers.values()
            yield Draft(fields | {"line": lines}, *rest)


class Finished(NamedTuple):
    """Whole scans: the arguments of `Scans.from_readings`, but with the levels as written."""

    n_scans: int
    ap_ids: list[str]
    scans: Ints
    aps: Ints
    levels: Floats
    labels: Arrays
