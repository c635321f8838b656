"""Wide tables: a row per scan and a column per access point."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from wayfix.core.arrays import Arrays, Bools, Floats, Ints
from wayfix.core.errors import InputError
from wayfix.core.readings import WEAKEST_DBM
from wayfix.formats.blocks import Block, Table, refuse
from wayfix.formats.cells import WORD
from wayfix.formats.drafts import ROW_WEIGHT, Draft, Drafts, Finished
from wayfix.formats.fields import Fields, Gatherer, joined
from wayfix.formats.header import CLEAR_LEVEL_DBM, Kind
from wayfix.formats.levels import UNIT_CURE, Levels
from wayfix.formats.messages import listing, note, quoted

NOT_A_LEVEL = "is not a level in dBm. Correct it, or leave the cell empty for not heard."


class Wide:
    """Reads a wide table; see `tables.Shape`."""

    def __init__(self, table: Table, fields: Fields, levels: Levels, drafts: Drafts) -> None:
        self.table, self.fields, self.levels, self.drafts = table, fields, levels, drafts
        self._gatherer = Gatherer(table, table.header.fields)
        self._pieces: list[tuple[Ints, Ints, Floats]] = []  # Counts by row, columns and numbers.
        self._first_words: dict[int, tuple[int, str]] = {}  # By column: the line and the text.
        self._tally = np.zeros((3, len(table.header.kinds)), int)  # Levels, strays and numbers.
        self._unnamed: InputError | None = None
        self._is_ap = table.header.kinds == Kind.ACCESS_POINT
        self._n_rows = 0

    def add(self, block: Block) -> int:
        scale, kinds = self.levels.scale, self.table.header.kinds
        parsed = np.array([scale.parse(text) for text in block.texts])
        values = np.concatenate([parsed, np.where(np.isinf(block.numbers), WORD, block.numbers)])
        rows, columns, codes = block.find(~scale.is_silence(values))
        is_free, is_word = kinds[columns] != Kind.FIELD, values[codes] == WORD
        words = np.flatnonzero(is_free & is_word)
        for at in words[np.unique(columns[words], return_index=True)[1]]:
            first = (block.lines[rows[at]], block.text(codes[at]))
            self._first_words.setdefault(columns[at], first)
        kept = is_free & ~is_word
        counts = np.bincount(rows[kept], minlength=len(block.lines))
        self._pieces.append((counts, columns[kept].astype(np.int32), values[codes[kept]]))
        is_blank = np.isnan(values) & (np.arange(len(values)) > 0)
        if is_blank.any():
            _, columns, codes = block.find(is_blank)
            used = np.flatnonzero(np.bincount(codes[kinds[columns] != Kind.FIELD]))
            self.fields.blanks.update(block.text(code).strip() for code in used.tolist())
        self._gatherer.add(block)
        return int(counts.sum()) + ROW_WEIGHT * len(counts)

    def draft(self) -> None:
        lines, columns = self._gatherer.finish()
        counts, aps = (joined(piece[i] for piece in self._pieces) for i in range(2))
        values, self._pieces = joined((piece[2] for piece in self._pieces), float), []
        kinds = self.table.header.kinds
        is_level, is_stray = self._sort(values)
        for row, some in enumerate((aps[is_level], aps[is_stray], aps)):
            self._tally[row] += np.bincount(some, minlength=len(kinds))
        self._unnamed = self._unnamed or self._fault(
            {"lines": lines, "counts": counts, "aps": aps, "levels": values},
            is_level & (values < 0) & (kinds == Kind.UNNAMED)[aps],
            "is in a column with no name. Name its access point.",
        )
        self._n_rows += len(lines)
        self.drafts.add(Draft(self.fields.draft(columns), counts, aps, values), lines)

    def settle(self) -> None:
        self._choose_access_points()
        self.fields.settle()
        for numbers in self.drafts.numbers:
            ours = np.flatnonzero(self._is_ap[numbers["aps"]])
            self.levels.see(numbers["levels"][ours], partial(self._place, numbers, ours))
        again = (n["levels"][self._is_ap[n["aps"]]] for n in self.drafts.numbers)
        self.levels.settle(self._n_rows * int(self._is_ap.sum()), again)

    def finished(self) -> Iterator[Finished]:
        names = [self.table.header.names[column] for column in np.flatnonzero(self._is_ap)]
        ap_of_column = np.cumsum(self._is_ap, dtype=np.int32) - 1
        for fields, counts, columns, levels in self.drafts:
            ours = self._is_ap[columns]
            rows = np.arange(len(counts), dtype=np.int32).repeat(counts)[ours]
            aps, labels = ap_of_column[columns[ours]], self.fields.finish(fields)
            yield Finished(len(counts), names, rows, aps, levels[ours], labels)

    def _sort(self, values: Floats) -> tuple[Bools, Bools]:
        """Which numbers look like levels, and which look like something else."""
        low, high = (WEAKEST_DBM, CLEAR_LEVEL_DBM) if self.levels.scale.is_dbm else (1, 100)
        is_level = (values >= low) & (values <= high)
        return is_level, ~is_level & (values != 0) & (values >= WEAKEST_DBM)

    def _choose_access_points(self) -> None:
        """Refuse the columns that might be access points, and note the others."""
        table, kinds, is_ap = self.table, self.table.header.kinds, self._is_ap
        n_levels, n_strays, n_numbers = self._tally
        is_empty = n_numbers == 0
        is_empty[list(self._first_words)] = False
        # Among positive levels, only its name tells an access point from a counter.
        if self.levels.scale.is_dbm or not is_ap.any():
            is_ap |= (kinds == Kind.UNCERTAIN) & ((n_levels > 0) | is_empty)
        for column, (line, text) in self._first_words.items():
            if is_ap[column]:
                problem = f"is not in dBm. {UNIT_CURE}" if text.endswith("%") else NOT_A_LEVEL
                raise table.fault(line, column, f"{quoted(text)} {problem}")
        refuse(self._unnamed)
        if (is_mixed := is_ap & (kinds == Kind.UNCERTAIN) & (n_strays > n_levels)).any():
            self._refuse_strays(is_mixed)
        if not (table.has_wifi or n_levels[is_ap].any() or (kinds == Kind.ACCESS_POINT).any()):
            _refuse_no_levels(table, ~is_ap & (kinds == Kind.UNCERTAIN), is_ap)
        _note_choices(table, is_ap, ~is_empty)

    def _refuse_strays(self, is_mixed: Bools) -> None:
        problem = "stands among levels in dBm. If this column is no access point, remove it."
        fault, strays = None, set()
        for numbers in self.drafts.numbers:
            bad = self._sort(numbers["levels"])[1] & is_mixed[numbers["aps"]]
            fault = fault or self._fault(numbers, bad, problem)
            strays.update(numbers["levels"][bad].tolist())
            if len(strays) > 1:  # One value is a fill.
                refuse(fault)

    def _place(self, numbers: Arrays, chosen: Ints, index: int) -> str:
        at = chosen[index]
        return self.table.place(numbers["lines"].repeat(numbers["counts"])[at], numbers["aps"][at])

    def _fault(self, numbers: Arrays, bad: Bools, problem: str) -> InputError | None:
        if not bad.any():
            return None
        place, value = self._place(numbers, np.flatnonzero(bad), 0), numbers["levels"][bad][0]
        return InputError(f"{self.table.source}, {place}: {value:g} {problem}")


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
