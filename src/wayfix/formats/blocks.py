"""The form that every table takes before it is understood: a header and blocks of cells.

A table repeats few distinct texts, so cells are stored as codes and each text is parsed once.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, Labels
from wayfix.core.errors import InputError
from wayfix.formats.header import Header
from wayfix.formats.messages import quoted

BLOCK_CELLS = 2_000_000


class Coder:
    """Numbers texts in the order they come. The empty text is 0."""

    def __init__(self) -> None:
        self._code_of = defaultdict(count(1).__next__, {"": 0})

    def encode(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self._code_of.__getitem__, texts), np.int32)

    @property
    def texts(self) -> list[str]:
        return list(self._code_of)


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a table.

    `codes` holds the cells row by row, or only those at the flat `positions` of a sparse table.
    A code indexes `texts`, which start with the empty one, followed by `numbers`.
    """

    lines: Ints
    width: int
    codes: Ints
    texts: Sequence[str]
    numbers: Floats = field(default_factory=lambda: np.zeros(0))
    positions: Ints | None = None

    def column(self, column: int) -> Ints:
        """The code in each row."""
        if self.positions is None:
            return self.codes[column :: self.width]
        codes = np.zeros(len(self.lines), np.int32)
        chosen = self.positions % self.width == column
        codes[self.positions[chosen] // self.width] = self.codes[chosen]
        return codes

    def find(self, wanted: Bools) -> tuple[Ints, Ints, Ints]:
        """The row, column and code of each cell whose code is wanted."""
        found = np.flatnonzero(wanted.take(self.codes))
        rows, columns = np.divmod(
            found if self.positions is None else self.positions[found], self.width
        )
        return rows, columns, self.codes[found]

    def without_empty_rows(self) -> Self:
        """Drop the rows of a dense block that have no cell filled."""
        filled = np.ones(len(self.texts) + len(self.numbers), bool)
        filled[: len(self.texts)] = list(map(bool, map(str.strip, self.texts)))
        grid = self.codes.reshape(-1, self.width)
        kept = filled.take(grid).any(axis=1)
        return (
            self if kept.all() else replace(self, lines=self.lines[kept], codes=grid[kept].ravel())
        )

    def text(self, code: int) -> str:
        n_texts = len(self.texts)
        return self.texts[code] if code < n_texts else f"{self.numbers[code - n_texts]:g}"


@dataclass(frozen=True)
class Table:
    """A header and its rows, which can be gone through once."""

    source: str
    header: Header
    blocks: Iterable[Block]
    row_word: str = "line"
    decimal_mark: str = "."  # What settles "1,234" when no other cell does.
    has_wifi: bool = False  # Its readings came under "wifi", so there may well be none.

    def place(self, line: int, column: int) -> str:
        name = self.header.names[column]
        return f"{self.row_word} {line}, column {quoted(name) if name else column + 1}"

    def fault(self, line: int, column: int, problem: str) -> InputError:
        return InputError(f"{self.source}, {self.place(line, column)}: {problem}")


@dataclass(frozen=True)
class Column:
    """One field of a table, such as x or room: a code per row, and the distinct texts."""

    table: Table
    index: int
    lines: Ints
    codes: Ints
    texts: list[str]

    @property
    def name(self) -> str:
        return self.table.header.names[self.index]

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    @property
    def cells(self) -> Labels:
        """The text in each row."""
        return np.array(self.texts, object)[self.codes]

    def fault(self, bad_rows: Bools, problem: str) -> InputError | None:
        """Names the first bad cell, if there is one. `problem` continues after its text."""
        if not bad_rows.any():
            return None
        row = int(bad_rows.argmax())
        shown = quoted(self.text(row)) if self.codes[row] else "the empty cell"
        return self.table.fault(self.lines[row], self.index, f"{shown} {problem}")

    def refuse(self, bad_rows: Bools, problem: str) -> None:
        refuse(self.fault(bad_rows, problem))


def refuse(fault: InputError | None) -> None:
    """Raise a fault that had to wait for the rest of its table, if there was one."""
    if fault:
        raise fault


def rows_per_block(width: int) -> int:
    return max(BLOCK_CELLS // max(width, 1), 1)


def grid_block(
    source: str, width: int, lines: Ints, lengths: Ints, codes: Ints, texts: Sequence[str]
) -> Block:
    """Make a block of rows as they were typed: drop the empty ones, and refuse ragged ones."""
    if (lengths == width).all():
        return Block(lines, width, codes, texts).without_empty_rows()
    filled = np.array([bool(text.strip()) for text in texts]).take(codes)
    rows = np.repeat(np.arange(len(lines)), lengths)
    inside = np.arange(len(codes)) - (np.cumsum(lengths) - lengths)[rows] < width
    kept = np.bincount(rows[filled], minlength=len(lines)) > 0
    ragged = kept & (lengths < width)
    ragged[rows[filled & ~inside]] = True
    if ragged.any():
        row = ragged.argmax()
        cure = (
            "If the file was not cut short, add an empty cell for each missing one."
            if lengths[row] < width
            else "Name every column, and put quotes around a cell that holds the separator."
        )
        raise InputError(
            f"{source}, line {lines[row]}: the header has {width:,} cells, but this row has "
            f"{lengths[row]:,}. {cure}"
        )
    return Block(lines[kept], width, codes[inside & kept[rows]], texts)
