"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.blocks import Block, Coder, Table, grid_block
from wayfix.formats.cells import unescape_formula
from wayfix.formats.header import find_header, parse_header
from wayfix.formats.messages import counted, note

DELIMITERS = "\t;|,"  # The comma comes last, because names and titles hold commas too.
BLOCK_CHARACTERS = 4 * 2**20
POLARS_CHARACTERS = 2**20  # On less text, importing polars costs more than it saves.
_CELL = re.compile(f'"[^"]*"|[^"{DELIMITERS}]+')  # Whichever the delimiter turns out to be.

Cells = tuple[Ints, Ints, Ints, list[str]]  # Each row's line and length; codes and their texts.


def delimited_table(source: str, text: TextIO) -> Table:
    """Find the header and the delimiter, and read on from there."""
    head = list(islice(text, limits.MAX_TITLE_ROWS + 2))
    rows = [
        [c[0].strip('"') for c in islice(_CELL.finditer(line), limits.MAX_COLUMNS)] for line in head
    ]
    has_hint = bool(head and re.match('"?sep=', head[0], re.IGNORECASE))
    n_above = find_header(source, [[], *rows[1:]] if has_hint else rows)
    if n_titles := sum(bool("".join(row).strip()) for row in rows[has_hint:n_above]):
        note(source, f"skipped {counted(n_titles, 'line')} above the header.")
    delimiter = _sniff(head[n_above])
    limits.check(source, head[n_above].count(delimiter), limits.MAX_COLUMNS, "columns")
    text.seek(0)
    first = list(islice(text, n_above + 1))[-1]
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
    source: str, text: TextIO, delimiter: str, width: int, line: int = 1
) -> Iterator[Block]:
    """The rest of the text, whose first line has the number `line`."""
    while lines := text.readlines(BLOCK_CHARACTERS):
        joined = "".join(lines)
        if len(joined) < POLARS_CHARACTERS or '"' in joined:
            cells, n_lines = _split_quoted(source, lines, text, delimiter, line)
        else:
            cells, n_lines = _split_plain(lines, delimiter, line), len(lines)
        yield grid_block(source, width, *cells[:3], list(map(unescape_formula, cells[3])))
        line += n_lines


def _split_quoted(
    source: str, lines: list[str], rest: TextIO, delimiter: str, line: int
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


def _split_plain(lines: list[str], delimiter: str, line: int) -> Cells:
    import polars as pl

    from wayfix.formats.frames import encode_series

    rows = pl.Series(lines).str.strip_chars_end("\r\n").str.split(delimiter)
    coder = Coder()
    codes = encode_series(rows.explode(), coder)
    lengths = rows.list.len().to_numpy().astype(int)
    return line + np.arange(len(lines)), lengths, codes, coder.texts
