"""Scan tables, public data sets and fix tables, in files and in memory."""

from wayfix.formats.levels import UNITS
from wayfix.formats.reading import read
from wayfix.formats.targets import table_format
from wayfix.formats.writing import write_fixes, write_scans

__all__ = ["UNITS", "read", "table_format", "write_fixes", "write_scans"]
