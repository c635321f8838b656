"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.blocks import Block, Coder, Table, grid_block
from wayfix.formats.cells import unescape_formula
from wayfix.formats.header import parse_header
from wayfix.formats.messages import counted, note
from wayfix.formats.text import Text
from wayfix.formats.titles import find_header

DELIMITERS = "\t;|,"  # The comma comes last, because names and titles hold commas too.
BLOCK_CHARACTERS = 6 * 2**20
POLARS_CHARACTERS = 2**20  # On less text, importing polars costs more than it saves.
_CELL = re.compile(f'"[^"]*"|[^"{DELIMITERS}]+')  # Whichever the delimiter turns out to be.

Cells = tuple[Ints, Ints, Ints, list[str]]  # Each row's line and length; codes and their texts.


def delimited_table(source: str, text: Text) -> Table:
    """Find the header and the delimiter, and read on from there."""
    head = list(islice(text, limits.MAX_TITLE_ROWS + 2))
    n_separators = max((line.count(mark) for line in head for mark in DELIMITERS), default=0)
    limits.check(source, n_separators, limits.MAX_COLUMNS, "columns")
    rows = [
        [c[0].strip('"') for c in islice(_CELL.finditer(line), limits.MAX_COLUMNS)] for line in head
    ]
    has_hint = bool(head and re.match('"?sep=', head[0], re.IGNORECASE))
    n_above = find_header(source, [[], *rows[1:]] if has_hint else rows)
    if n_titles := sum(bool("".join(row).strip()) for row in rows[has_hint:n_above]):
        note(source, f"skipped {counted(n_titles, 'line')} above the header.")
    delimiter = _sniff(first := head[n_above])
    text.unread("".join(head[n_above + 1 :]))
    (_, _, codes, texts), n_lines = _split_quoted(source, [first], text, delimiter, n_above + 1)
    names = [unescape_formula(texts[code]) for code in codes]
    while len(names) > 1 and not names[-1].strip():
        names.pop()
    blocks = delimited_blocks(source, text, delimiter, len(names), n_above + n_lines + 1)
    mark = "," if delimiter == ";" else "."
    return Table(source, parse_header(source, names), blocks, decimal_mark=mark)


def _sniff(header: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    # Without quoted names, which may hold anything; with a comma, for a table of one column.
    return sniffer.sniff(re.sub('"[^"]*"|["\'\r\n]', "", header)[:4096] + ",", DELIMITERS).delimiter


def delimited_blocks(
    source: str, text: Text, delimiter: str, width: int, line: int = 1
) -> Iterator[Block]:
    """The rest of the text, whose first line has the number `line`."""
    while joined := text.read_block(BLOCK_CHARACTERS):
        if len(joined) < POLARS_CHARACTERS or '"' in joined:
            lines = io.StringIO(joined, newline="").readlines()
            (*rows, texts), n_lines = _split_quoted(source, lines, text, delimiter, line)
        else:
            *rows, texts = _split_plain(joined, delimiter, line)
            n_lines = len(rows[0])
        if "'" in joined or n_lines > len(rows[0]):
            texts = list(map(unescape_formula, texts))
        yield grid_block(source, width, rows[0], rows[1], rows[2], texts)
        line += n_lines


def _split_quoted(
    source: str, lines: list[str], rest: Text, delimiter: str, line: int
) -> tuple[Cells, int]:
    """Split `lines`, and as much of `rest` as a quoted cell needs. Also count the lines used."""
    reader = csv.reader(chain(lines, rest), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, starts = [], []
    try:
        while reader.line_num < len(lines):
            starts.append(line + reader.line_num)
            rows.append(next(reader))
    except csv.Error as error:
        raise InputError(
            f"{source}, line {starts[-1]}: a cell has a stray quote or no end ({error}). "
            'Close the quote right before the separator, and write a quote in a cell as "".'
        ) from error
    coder = Coder()
    codes = coder.encode(chain.from_iterable(rows))
    lengths = np.fromiter(map(len, rows), int)
    return (np.array(starts), lengths, codes, coder.texts), reader.line_num


def _split_plain(text: str, delimiter: str, line: int) -> Cells:
    """Split text without quotes. Empty cells, which are most of a wide table's, cost little."""
    import polars as pl

    from wayfix.formats.frames import encode_categories, new_categories

    data = text.encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data += b"\n" * (not data.endswith(b"\n"))
    by_cell = np.frombuffer(data.replace(delimiter.encode(), b"\n"), np.uint8)
    is_end = by_cell == ord("\n")
    is_kept = ~is_end | np.append(False, ~is_end[:-1])
    ends = np.flatnonzero(is_end)
    row_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    lengths = np.diff(ends.searchsorted(row_ends), prepend=-1)
    column = b"cell\n" + by_cell[is_kept].tobytes()
    schema = {"cell": new_categories()}
    cells = pl.read_csv(column, separator=delimiter, quote_char=None, schema=schema).to_series()
    coder, codes = Coder(), np.zeros(len(ends), np.int32)
    codes[is_kept[ends]] = encode_categories(cells, coder)
    return line + np.arange(len(lengths)), lengths, codes, coder.texts
