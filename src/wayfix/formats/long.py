"""Long tables: a row per reading."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfix.core.arrays import Arrays, Ints, encode, first_rows
from wayfix.core.errors import InputError
from wayfix.formats.blocks import Block, Coder, Column, Table
from wayfix.formats.cells import WORD, is_missing
from wayfix.formats.drafts import ROW_WEIGHT, Draft, Drafts, Finished
from wayfix.formats.fields import Fields, Gatherer, joined
from wayfix.formats.header import Kind
from wayfix.formats.levels import UNIT_CURE, Levels
from wayfix.formats.messages import counted, note, quoted
from wayfix.formats.regrouping import Regrouper
from wayfix.formats.wide import NOT_A_LEVEL, note_ignored

MAX_SCAN_S = 30  # Readings of one scan may each carry their own time.


class Long:
    """Reads a long table; see `tables.Shape`. Scans come in the order of their first rows.

    A row of its drafts is a run of the table's rows that differ only in `ap` and `rss`.
    """

    def __init__(self, table: Table, fields: Fields, levels: Levels, drafts: Drafts) -> None:
        self.table, self.fields, self.levels, self.drafts = table, fields, levels, drafts
        self._others = {n: at for n, at in table.header.fields.items() if n not in ("ap", "rss")}
        self._pairs, self._runs = Gatherer(table, ["ap", "rss"]), Gatherer(table, self._others)
        self._counts: list[Ints] = []
        self._aps, self._regrouper = Coder(), Regrouper(table.source)

    def add(self, block: Block) -> int:
        starts_run = np.arange(len(block.lines)) == 0
        for column in self._others.values():
            starts_run[1:] |= np.diff(block.column(column)) != 0
        self._counts.append(np.diff(np.flatnonzero(starts_run), append=len(starts_run)))
        self._pairs.add(block)
        self._runs.add(block, starts_run)
        return len(block.lines) + ROW_WEIGHT * len(self._counts[-1])

    def draft(self) -> None:
        (ap, rss), (lines, columns) = self._pairs.finish()[1].values(), self._runs.finish()
        counts, self._counts = joined(self._counts), []
        if scan := columns.get("scan"):
            cure = "Repeat the scan's name in each of its rows."
            scan.refuse(scan.codes == 0, f"names no scan. {cure}")
        cells: Arrays = {name: column.cells for name, column in columns.items()}
        fields = {"scan": np.full(len(lines), "", object)} | cells | self.fields.draft(columns)
        self._regrouper.see(fields["scan"])
        self.fields.blanks.update(filter(is_missing, rss.texts))
        values = np.array([self.levels.scale.parse(text) for text in rss.texts])
        in_percent = np.array([text.endswith("%") for text in rss.texts]) & (values == WORD)
        rss.refuse(in_percent[rss.codes], f"is not in dBm. {UNIT_CURE}")
        rss.refuse((values == WORD)[rss.codes], NOT_A_LEVEL)
        is_silent = self.levels.scale.is_silence(values)
        heard, levels = ~is_silent[rss.codes], np.where(is_silent, 0, values)[rss.codes]
        aps = self._aps.encode("" if is_missing(text) else text for text in ap.texts)[ap.codes]
        ap.refuse(heard & (aps == 0), "names no access point. Give one for each level.")
        self.levels.see(levels[heard], lambda at: self.table.place(rss.lines[heard][at], rss.index))
        self.drafts.add(Draft(fields, counts, aps, levels), lines)

    def settle(self) -> None:
        self.fields.settle()
        n_cells = self._regrouper.settle() * (len(self._aps.texts) - 1)
        self.levels.settle(n_cells, (numbers["levels"] for numbers in self.drafts.numbers))
        note_ignored(self.table, np.isin(self.table.header.kinds, [Kind.UNCERTAIN, Kind.OTHER]))

    def finished(self) -> Iterator[Finished]:
        all_names = np.array(self._aps.texts, object)
        for scan_of_run, draft in self._regrouper.whole_scans(self.drafts):
            labels = {
                name: self._per_scan(name, values, scan_of_run, draft.fields)
                for name, values in self.fields.finish(draft.fields).items()
            }
            is_used = np.bincount(draft.aps, minlength=len(all_names)) > 0
            is_used[0] = False
            yield Finished(
                int(scan_of_run.max(initial=-1)) + 1,
                all_names[is_used].tolist(),
                scan_of_run.repeat(draft.counts),
                (np.cumsum(is_used, dtype=np.int32) - 1)[draft.aps],
                draft.levels,
                labels,
            )

    def _per_scan(
        self, name: str, values: NDArray[Any], scan_of_run: Ints, fields: Arrays
    ) -> NDArray[Any]:
        """Each scan's first value. Its other rows must agree or be empty."""
        if values.dtype == object:
            folded = [label and label.lower() for label in values.tolist()]
            codes = encode(np.array(folded, object))[0]
            numbers = np.where(codes < 0, np.nan, codes)[:, None]
        else:
            numbers = values[:, None] if values.ndim == 1 else values
        known_first = np.argsort(np.isnan(numbers[:, 0]), kind="stable")
        chosen = known_first[first_rows(scan_of_run[known_first])]
        slack = MAX_SCAN_S * (name == "time_s")
        if (differs := np.abs(numbers - numbers[chosen][scan_of_run]) > slack).any():
            run, axis = np.argwhere(differs)[0]
            options = {
                "xy_m": [("x", "longitude"), ("y", "latitude")],
                "time_s": [("time", "date")],
            }
            field = next(f for f in options.get(name, [(name,)])[axis] if f in self._others)
            coder, first = Coder(), chosen[scan_of_run[run]]
            codes = coder.encode(fields[field])
            column = Column(self.table, self._others[field], fields["line"], codes, coder.texts)
            column.refuse(
                np.arange(len(values)) == run,
                f"differs from {quoted(column.text(first))} in {self.table.row_word} "
                f"{column.lines[first]} of the same scan. Correct it, or give each scan a name of "
                "its own in the column 'scan'.",
            )
        return np.asarray(values[chosen])


def report_repeats(table: Table, n_repeats: int) -> None:
    if n_repeats and "scan" not in table.header.fields:
        raise InputError(
            f"{table.source} lists an access point more than once, but not which rows make up one "
            "scan. Add a column 'scan' that does."
        )
    if n_repeats:
        repeats = counted(n_repeats, "reading")
        note(table.source, f"{repeats} repeated an access point within a scan; kept the strongest.")
