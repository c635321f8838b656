"""From a table of either shape to scans."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wayfix.core.scans import Scans
from wayfix.formats.blocks import Block, Table
from wayfix.formats.labels import unify_spellings
from wayfix.formats.levels import Scale
from wayfix.formats.long import long_scans
from wayfix.formats.messages import note
from wayfix.formats.wide import wide_scans

_UNIT_CELL = re.compile(r"[(\[]?(m|s|dbm?|-*)[)\]]?", re.IGNORECASE)


def table_scans(table: Table, scale: Scale) -> Scans:
    """Apply the rules that hold for a scan table, wherever it came from."""
    table = replace(table, blocks=_below_units(table))
    scans = long_scans(table, scale) if table.header.is_long else wide_scans(table, scale)
    if not len(scans):
        note(table.source, "holds no scans.")
    return unify_spellings(table.source, scans)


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
