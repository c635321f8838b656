"""Scan tables, public data sets and fix tables, in files and in memory."""

from wayfix.formats.levels import UNITS
from wayfix.formats.reading import read, read_blocks
from wayfix.formats.targets import table_format
from wayfix.formats.writing import write_fixes, write_scans

__all__ = ["UNITS", "read", "read_blocks", "table_format", "write_fixes", "write_scans"]
