"""How large an input may be. Each limit lies well above real use."""

from collections.abc import Iterable, Iterator
from typing import AnyStr

from wayfix.core.errors import InputError

MAX_FILE_BYTES = 8 * 2**30
MAX_UNPACKED_BYTES = 2 * 2**30  # One gzip file, one member of a zip, or all of a workbook.
MAX_LINE_CHARACTERS = 32 * 2**20
MAX_COLUMNS = 200_000
MAX_SHEET_CELLS = 200_000_000  # A worksheet is loaded as one dense rectangle.
MAX_PARQUET_ROWS = 500_000_000
MAX_FOLDER_ENTRIES = 100_000
MAX_JSON_DEPTH = 32
MAX_TITLE_ROWS = 50


def check(source: object, amount: int, limit: int, what: str) -> None:
    """Refuse a source that goes past a limit."""
    if amount > limit:
        raise InputError(f"{source}: more than {limit:,} {what}. Split it into smaller pieces.")


def capped(source: object, pieces: Iterable[AnyStr], limit: int, what: str) -> Iterator[AnyStr]:
    """The pieces, until their lengths add up to more than a limit."""
    amount = 0
    for piece in pieces:
        amount += len(piece)
        check(source, amount, limit, what)
        yield piece
