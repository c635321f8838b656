"""Array types, and the grouping operations that NumPy lacks."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.object_]  # Each item is a str, or None where there is no label.
Arrays: TypeAlias = dict[str, NDArray[Any]]

BLOCK_ROWS = 512  # Dense blocks of this many scans stay in the processor's cache.


def blocks(n_rows: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Cover `n_rows` with consecutive slices."""
    for start in range(0, n_rows, size):
        yield slice(start, min(start + size, n_rows))


def offsets_of(counts: Ints) -> Ints:
    """Where each of several runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Join the ranges `start .. start + count`."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)


def encode(labels: Labels) -> tuple[Ints, list[str]]:
    """Number the distinct labels in sorted order; no label gets -1."""
    items = labels.tolist()
    names = sorted(set(items) - {None})
    code_of = {name: code for code, name in enumerate(names)} | {None: -1}
    return np.fromiter(map(code_of.__getitem__, items), np.int32, len(items)), names


def decode(codes: Ints, names: list[str]) -> Labels:
    """Undo `encode`."""
    return np.array([*names, None], dtype=object)[codes]


def group_ids(*columns: NDArray[Any]) -> Ints:
    """Number the distinct combinations of values, in sorted order. NaN equals NaN here."""
    ids: Ints = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = encode(column)[0] if column.dtype == object else column
        distinct, codes = np.unique(values, return_inverse=True)
        ids = np.unique(ids * len(distinct) + codes, return_inverse=True)[1]
    return ids


def first_rows(ids: Ints) -> Ints:
    """The first row of each group, in the order of the ids."""
    return np.unique(ids, return_index=True)[1]


def split_rows(ids: Ints, n_groups: int = 0) -> list[Ints]:
    """The rows of each group, for ids that count from 0."""
    ends = np.cumsum(np.bincount(ids, minlength=n_groups))
    return list(np.split(np.argsort(ids, kind="stable"), ends)[:-1])


def ranks_within(groups: Ints, keys: NDArray[Any]) -> Ints:
    """Each row's position in its group when that is sorted by `keys`."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks
