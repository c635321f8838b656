"""From a table of either shape to scans, whole or in blocks.

Much of what a cell means depends on its whole table: which columns are access points, whether
-100 is a level, whether days come before months. So all rows are parsed into drafts first, those
questions are settled, and only then do the drafts become scans.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Protocol

from wayfix.core.progress import Progress, silent
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Block, Table
from wayfix.formats.drafts import Drafts, Finished
from wayfix.formats.fields import Fields
from wayfix.formats.labels import Spellings
from wayfix.formats.levels import Levels, Scale
from wayfix.formats.long import Long, report_repeats
from wayfix.formats.messages import note
from wayfix.formats.wide import Wide

DRAFT_READINGS = 1_000_000
_UNIT_CELL = re.compile(r"[(\[]?(m|s|dbm?|-*)[)\]]?", re.IGNORECASE)


class Shape(Protocol):
    """The steps of reading a wide or a long table, in their order."""

    def add(self, block: Block) -> int:
        """Take in some rows, and say how much memory they hold, in readings."""

    def draft(self) -> None:
        """Make a draft of the rows taken in since the last one."""

    def settle(self) -> None:
        """Make the choices, refusals and notes that need the whole table."""

    def finished(self) -> Iterator[Finished]:
        """The scans in order, in at least one block. May be called again."""


def table_scans(table: Table, scale: Scale) -> Scans:
    """Apply the rules that hold for a scan table, wherever it came from."""
    return Scans.concat(list(table_blocks(table, scale, on_disk=False)))


def table_blocks(
    table: Table, scale: Scale, *, on_disk: bool, progress: Progress = silent
) -> Iterator[Scans]:
    """The same scans in at least one block. They wait their turn in memory or `on_disk`."""
    fields, levels = Fields(table), Levels(table.source, scale)
    with Drafts(on_disk=on_disk) as drafts:
        shape: Shape = (Long if table.header.is_long else Wide)(table, fields, levels, drafts)
        n_held = 0
        for block in _below_units(table):
            if n_held >= DRAFT_READINGS:
                shape.draft()
                n_held = 0
            n_held += shape.add(block)
        shape.draft()
        shape.settle()
        counted = shape.finished() if fields.has_rival_spellings else ()
        spellings = Spellings(finished.labels for finished in counted)
        n_scans = n_repeats = 0
        for count, names, rows, aps, values, labels in shape.finished():
            kept, rss_dbm = levels.to_dbm(values)
            scans = Scans.from_readings(count, names, rows[kept], aps[kept], rss_dbm, **labels)
            n_scans, n_repeats = n_scans + count, n_repeats + len(rss_dbm) - len(scans.rss_dbm)
            if n_repeats and "scan" not in table.header.fields:
                break
            yield spellings.unify(scans)
            progress(1 / len(drafts.numbers))
    report_repeats(table, n_repeats)
    if not n_scans:
        note(table.source, "holds no scans.")
    spellings.report(table.source)


def _below_units(table: Table) -> Iterator[Block]:
    """The blocks, less a first row that holds only units or dashes."""
    blocks = (block for block in table.blocks if len(block.lines))
    for block in islice(blocks, 1):
        cells = {block.text(code).strip() for code in set(block.codes[: block.width].tolist())}
        if block.positions is None and any(cells) and all(map(_UNIT_CELL.fullmatch, cells)):
            note(table.source, f"skipped {table.row_word} {block.lines[0]}, which holds units.")
            block = replace(block, lines=block.lines[1:], codes=block.codes[block.width :])
        yield block
    yield from blocks
