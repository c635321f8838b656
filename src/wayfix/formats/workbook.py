"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator

import fastexcel
import polars as pl

from wayfix.core.errors import InputError
from wayfix.formats import limits
from wayfix.formats.blocks import Block, Table, rows_per_block
from wayfix.formats.files import decoding
from wayfix.formats.frames import frame_blocks
from wayfix.formats.header import parse_header
from wayfix.formats.messages import counted, listing, note, quoted
from wayfix.formats.parts import choose_parts
from wayfix.formats.titles import find_header, looks_like_scans

WHAT = "an Excel workbook (xlsx)"


def workbook_tables(source: str, data: bytes, part: str | None) -> Iterator[Table]:
    """The sheets that `part` names, or else the only one that holds scans."""
    with decoding(source, WHAT):
        _check_size(source, data)
        book = fastexcel.read_excel(data)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    if not sheets:
        raise InputError(f"{source} has no sheets.")
    with_scans = [name for name, sheet in sheets.items() if looks_like_scans(_head(sheet))]
    names = list(sheets) if part not in (None, "all") else with_scans or list(sheets)[:1]
    chosen = choose_parts(source, names, part)
    if part is None and len(sheets) > 1:
        others = [name for name in sheets if name not in chosen]
        note(source, f"read the sheet {quoted(chosen[0])}; found no scans in {listing(others)}.")
    for name in chosen:
        yield _sheet_table(f"{source}:{name}" if len(sheets) > 1 else source, sheets[name])


def _check_size(source: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(source, size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                # One stray cell far away is enough to make the rectangle huge.
                xml = archive.read(name)
                letters = set(re.findall(rb' r="([A-Z]{1,3})\d', xml))
                width = max((_column_number(column) for column in letters), default=0)
                height = max(map(int, set(re.findall(rb' r="[A-Z]*(\d+)"', xml))), default=0)
                limits.check(source, width * height, limits.MAX_SHEET_CELLS, "cells in a sheet")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))


def _head(sheet: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in sheet.head(limits.MAX_TITLE_ROWS + 2).rows()]


def _sheet_table(source: str, sheet: pl.DataFrame) -> Table:
    head = _head(sheet)
    n_above = find_header(source, head)
    if n_titles := sum(map(any, head[:n_above])):
        note(source, f"skipped {counted(n_titles, 'row')} above the header.")
    header = parse_header(source, head[n_above])
    pieces = sheet.slice(n_above + 1).iter_slices(rows_per_block(sheet.width))
    blocks = map(Block.without_empty_rows, frame_blocks(header, pieces, n_above + 2))
    return Table(source, header, blocks, "row")
