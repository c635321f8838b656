"""Which row of a table is its header, and which are titles above it."""

from collections.abc import Sequence

import numpy as np

from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.cells import WORD, as_number
from wayfix.formats.header import CLEAR_LEVEL_DBM, Kind, kind_of


def _has_level(row: Sequence[str]) -> bool:
    return any(as_number(cell, ("dbm",)) <= CLEAR_LEVEL_DBM for cell in set(row))


def _has_number(row: Sequence[str]) -> bool:
    return any(cell.strip() and as_number(cell) != WORD for cell in row)


def _likeness(row: Sequence[str]) -> tuple[bool, int]:
    """How much a row looks like a header: known names first, then many cells and words."""
    cells = [cell.strip() for cell in row if cell.strip()]
    words = [cell for cell in cells if as_number(cell) == WORD]
    n_known = sum(kind_of(word) <= Kind.ACCESS_POINT for word in words[:100])
    return n_known >= 2, len(cells) + len(words) + n_known


def _are_titles(rows: Sequence[Sequence[str]], n_filled: list[int]) -> bool:
    """Whether they are words alone, and not a header above rows that heard nothing."""
    if any(map(_has_number, rows)) or np.count_nonzero(n_filled) == 1:
        return False
    return max(n_filled) < 2 or all(kind_of(c.strip()) > Kind.ACCESS_POINT for r in rows for c in r)


def find_header(source: str, rows: Sequence[Sequence[str]]) -> int:
    """Tell the header from the titles above it, among the first rows of a table."""
    n_filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    with_level = [i for i, row in enumerate(rows) if _has_level(row)]
    # Two cells may be a setting among the titles, like "Threshold, -90".
    n_above = min([i for i in with_level if n_filled[i] > 2] or with_level or [len(rows)])
    if len(rows) > limits.MAX_TITLE_ROWS + 1 and not with_level and _are_titles(rows, n_filled):
        raise InputError(
            f"{source}: more than {limits.MAX_TITLE_ROWS} rows above the header. Remove them."
        )
    filled = [i for i in range(n_above) if n_filled[i] and i not in with_level]
    if filled:
        return max(filled, key=lambda i: _likeness(rows[i]))
    if n_above == len(rows):
        raise InputError(f"{source} is empty. A scan table starts with a row of column names.")
    raise InputError(
        f"{source}: row {n_above + 1} holds levels, but no header comes before it. Add a first "
        "row that names the columns. A file of a public data set needs its sibling files beside it."
    )


def looks_like_scans(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first rows of a sheet are those of a scan table."""
    return any(_has_level(row) or _likeness(row)[0] for row in rows)
