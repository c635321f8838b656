"""Wide tables: a row per scan and a column per access point."""

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints
from wayfix.core.errors import InputError
from wayfix.core.readings import WEAKEST_DBM
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Block, Table
from wayfix.formats.cells import WORD
from wayfix.formats.fields import Gatherer, joined, read_fields
from wayfix.formats.header import CLEAR_LEVEL_DBM, Kind
from wayfix.formats.levels import UNIT_CURE, Numbers, Scale, to_dbm
from wayfix.formats.messages import listing, note, quoted

NOT_A_LEVEL = "is not a level in dBm. Correct it, or leave the cell empty for not heard."


class _Cells:
    """Collects the numbers and words outside the fields, block by block."""

    def __init__(self, table: Table, scale: Scale) -> None:
        self.table, self.scale = table, scale
        self.pieces: list[Numbers] = []
        self.first_words: dict[int, tuple[int, str]] = {}  # By column: the line and the text.
        self.blanks: set[str] = set()

    def add(self, block: Block, first_row: int) -> None:
        parsed = np.array([self.scale.parse(text) for text in block.texts])
        values = np.concatenate([parsed, np.where(np.isinf(block.numbers), WORD, block.numbers)])
        kinds = self.table.header.kinds
        rows, columns, codes = block.find(~self.scale.is_silence(values))
        is_free, is_word = kinds[columns] != Kind.FIELD, values[codes] == WORD
        words = np.flatnonzero(is_free & is_word)
        for at in words[np.unique(columns[words], return_index=True)[1]]:
            self.first_words.setdefault(columns[at], (block.lines[rows[at]], block.text(codes[at])))
        numbers = Numbers(
            (rows + first_row).astype(np.int32), columns.astype(np.int32), values[codes]
        )
        self.pieces.append(numbers.where(is_free & ~is_word))
        is_blank = np.isnan(values) & (np.arange(len(values)) > 0)
        if is_blank.any():
            _, columns, codes = block.find(is_blank)
            used = np.flatnonzero(np.bincount(codes[kinds[columns] != Kind.FIELD]))
            self.blanks.update(block.text(code).strip() for code in used.tolist())

    def finish(self) -> Numbers:
        pieces, self.pieces = self.pieces, []
        return Numbers(
            joined(piece.rows for piece in pieces),
            joined(piece.aps for piece in pieces),
            joined((piece.values for piece in pieces), float),
        )


def wide_scans(table: Table, scale: Scale) -> Scans:
    """Read the blocks of a wide table."""
    gatherer, cells = Gatherer(table, table.header.fields), _Cells(table, scale)
    for block in table.blocks:
        cells.add(block, gatherer.n_rows)
        gatherer.add(block)
    lines, fields = gatherer.finish()
    numbers = cells.finish()
    is_ap = _access_points(cells, numbers, lines)
    labels = read_fields(fields, cells.blanks)
    found = numbers.where(is_ap[numbers.aps])
    rows, columns, levels = to_dbm(
        table.source,
        found,
        scale,
        n_cells=len(lines) * int(is_ap.sum()),
        place=lambda at: table.place(lines[found.rows[at]], found.aps[at]),
    )
    names = [table.header.names[column] for column in np.flatnonzero(is_ap)]
    aps = (np.cumsum(is_ap) - 1)[columns]
    return Scans.from_readings(len(lines), names, rows, aps, levels, **labels)


def _looks_like_level(values: Floats, scale: Scale) -> Bools:
    low, high = (WEAKEST_DBM, CLEAR_LEVEL_DBM) if scale.is_dbm else (1, 100)
    return (values >= low) & (values <= high)


def _access_points(cells: _Cells, numbers: Numbers, lines: Ints) -> Bools:
    """Which columns are access points. Refuse those that might be, and note the others."""
    table, kinds, values = cells.table, cells.table.header.kinds, numbers.values
    is_level = _looks_like_level(values, cells.scale)
    is_stray = ~is_level & (values != 0) & (values >= WEAKEST_DBM)
    n_levels, n_strays, n_numbers = (
        np.bincount(numbers.aps[chosen], minlength=len(kinds))
        for chosen in (is_level, is_stray, slice(None))
    )
    is_empty = n_numbers == 0
    is_empty[list(cells.first_words)] = False
    is_ap = kinds == Kind.ACCESS_POINT
    # Among positive levels, only its name tells an access point from a counter.
    if cells.scale.is_dbm or not is_ap.any():
        is_ap |= (kinds == Kind.UNCERTAIN) & ((n_levels > 0) | is_empty)
    for column, (line, text) in cells.first_words.items():
        if is_ap[column]:
            problem = f"is not in dBm. {UNIT_CURE}" if text.endswith("%") else NOT_A_LEVEL
            raise table.fault(line, column, f"{quoted(text)} {problem}")
    unnamed = is_level & (values < 0) & (kinds == Kind.UNNAMED)[numbers.aps]
    _refuse(table, numbers, lines, unnamed, "is in a column with no name. Name its access point.")
    mixed = is_ap & (kinds == Kind.UNCERTAIN) & (n_strays > n_levels)
    if len(set(values[is_stray & mixed[numbers.aps]].tolist())) > 1:  # One value is a fill.
        problem = "stands among levels in dBm. If this column is no access point, remove it."
        _refuse(table, numbers, lines, is_stray & mixed[numbers.aps], problem)
    if not (table.has_wifi or n_levels[is_ap].any() or (kinds == Kind.ACCESS_POINT).any()):
        _refuse_no_levels(table, ~is_ap & (kinds == Kind.UNCERTAIN), is_ap)
    _note_choices(table, is_ap, ~is_empty)
    return np.asarray(is_ap)


def _refuse(table: Table, numbers: Numbers, lines: Ints, bad: Bools, problem: str) -> None:
    if bad.any():
        row, column, value = (array[bad.argmax()] for array in numbers)
        raise table.fault(lines[row], column, f"{value:g} {problem}")


def _refuse_no_levels(table: Table, is_doubtful: Bools, is_ap: Bools) -> None:
    """A table in which nothing was heard is fine, unless its levels may be in another form."""
    names = table.header.names
    if is_doubtful.any() or (not is_ap.any() and names and "scan" not in table.header.fields):
        raise InputError(
            f"{table.source}: found no levels in dBm in the columns {listing(names)}. A scan "
            "table has a column per access point, or the columns scan, ap and rss. "
            + UNIT_CURE
            * bool(is_doubtful.any())
        )


def _note_choices(table: Table, is_ap: Bools, is_filled: Bools) -> None:
    kinds = table.header.kinds
    by_cells = np.flatnonzero(is_ap & is_filled & (kinds == Kind.UNCERTAIN))
    if 0 < len(by_cells) <= np.count_nonzero(kinds == Kind.ACCESS_POINT) / 10:
        names = listing([table.header.names[column] for column in by_cells])
        note(table.source, f"took {names} for access points. Remove any that is not one.")
    note_ignored(table, ~is_ap & is_filled & np.isin(kinds, [Kind.UNCERTAIN, Kind.OTHER]))


def note_ignored(table: Table, is_ignored: Bools) -> None:
    if names := [table.header.names[column] for column in np.flatnonzero(is_ignored)]:
        note(table.source, f"ignored {listing(names)}: neither an access point nor a known column.")
