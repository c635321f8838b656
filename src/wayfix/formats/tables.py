"""From a table of either shape to scans."""

from wayfix.core.scans import Scans
from wayfix.formats.blocks import Table
from wayfix.formats.labels import unify_spellings
from wayfix.formats.levels import Scale
from wayfix.formats.long import long_scans
from wayfix.formats.wide import wide_scans


def table_scans(table: Table, scale: Scale) -> Scans:
    """Apply the rules that hold for a scan table, wherever it came from."""
    scans = long_scans(table, scale) if table.header.is_long else wide_scans(table, scale)
    return unify_spellings(table.source, scans)
