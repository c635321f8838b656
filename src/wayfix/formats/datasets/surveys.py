"""Readers for the five published surveys. Four keep their labels in row-aligned sibling files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.core.errors import InputError
from wayfix.core.readings import NOT_HEARD
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Table
from wayfix.formats.cells import as_number
from wayfix.formats.delimited import delimited_blocks, delimited_table
from wayfix.formats.files import File, decoding, read_pieces
from wayfix.formats.header import Kind, numbered_aps, parse_header
from wayfix.formats.levels import Scale
from wayfix.formats.messages import quoted
from wayfix.formats.records import records_table
from wayfix.formats.tables import table_scans
from wayfix.formats.text import open_text, read_lines
from wayfix.formats.times import as_time_s

PUBLISHED = Scale(not_heard=NOT_HEARD)
TAMPERE_FLOOR_HEIGHT_M = 3.7
LIBRARY_SECOND_PHONE = ("25", ("trn02", "tst06", "tst07", "tst08", "tst09", "tst10"))


def _folder(file: File) -> File:
    return file.parent.resolve() if isinstance(file, Path) else cast("File", file.parent)


def _sibling(file: File, old: str, new: str) -> File:
    return _folder(file) / file.name.replace(old, new)


def has_sibling(old: str, new: str) -> Callable[[File], bool]:
    return lambda file: _sibling(file, old, new).exists()


def _levels(file: File) -> Scans:
    """A file of levels with no header."""
    with open_text(file, read_pieces(file)) as text:
        names = numbered_aps((first := next(text, "")).count(",") + 1)
        text.unread(first)
        blocks = delimited_blocks(str(file), text, ",", len(names))
        return table_scans(Table(str(file), parse_header(str(file), names), blocks), PUBLISHED)


def _aligned(file: File, scans: Scans) -> list[str]:
    lines = read_lines(file)
    if len(lines) != len(scans):
        raise InputError(
            f"{file} has {len(lines):,} rows for {len(scans):,} scans. Use the files as published."
        )
    return lines


def _numbers(
    file: File, scans: Scans, width: int, parse: Callable[[str], float] = as_number
) -> Floats:
    """The first `width` columns of a sibling file."""
    numbers = np.zeros((len(scans), width))
    parsed: dict[str, list[float]] = {}
    for row, line in enumerate(_aligned(file, scans)):
        if line not in parsed:
            parsed[line] = [parse(cell) for cell in line.split(",")[:width]]
            if len(parsed[line]) < width or np.inf in parsed[line]:
                raise InputError(
                    f"{file}, line {row + 1}: cannot read {quoted(line)}. Use the published file."
                )
        numbers[row] = parsed[line]
    return numbers


def _times_s(file: File, scans: Scans) -> Floats | None:
    return _numbers(file, scans, 1, as_time_s)[:, 0] if file.exists() else None


def read_uji_library(file: File) -> Scans:
    scans = _levels(file)
    places = _numbers(_sibling(file, "rss", "crd"), scans, 3)
    month = _folder(file).name
    is_second = month == LIBRARY_SECOND_PHONE[0] and file.name.startswith(LIBRARY_SECOND_PHONE[1])
    return scans.with_labels(
        xy_m=places[:, :2],
        floor=places[:, 2],
        time_s=_times_s(_sibling(file, "rss", "tms"), scans),
        device="Galaxy A5" if is_second else "Galaxy S3",
    )


def read_uminho(file: File) -> Scans:
    records = (
        (number, {"wifi": dict(pair.partition(":")[::2] for pair in line.split(",") if pair)})
        for number, line in enumerate(read_lines(file), 1)
    )
    scans = table_scans(records_table(str(file), records, "line"), PUBLISHED)
    return scans.with_labels(
        xy_m=_numbers(_sibling(file, "rssis", "coordinates"), scans, 2),
        time_s=_times_s(_sibling(file, "rssis", "timestamps"), scans),
        device="surveyor",
    )


def is_ujiindoorloc(file: File) -> bool:
    with decoding(file, "CSV"), file.open("rb") as stream:
        return b"RELATIVEPOSITION" in stream.readline(8192)


def read_ujiindoorloc(file: File) -> Scans:
    with open_text(file, read_pieces(file)) as text:
        table = delimited_table(str(file), text)
        # Its other columns are expected, and so need no note.
        kinds = np.where(table.header.kinds == Kind.UNCERTAIN, Kind.UNNAMED, table.header.kinds)
        return table_scans(replace(table, header=replace(table.header, kinds=kinds)), PUBLISHED)


def read_tampere(file: File) -> Scans:
    scans = _levels(file)
    places = _numbers(_sibling(file, "rss", "coordinates"), scans, 3)
    devices = _sibling(file, "rss", "device")
    return scans.with_labels(
        xy_m=places[:, :2],
        floor=np.round(places[:, 2] / TAMPERE_FLOOR_HEIGHT_M),
        time_s=_times_s(_sibling(file, "rss", "date"), scans),
        device=_aligned(devices, scans) if devices.exists() else None,
    )


def read_tuji1(file: File) -> Scans:
    scans = _levels(file)
    places = _numbers(_sibling(file, "RSS", "Coordinates"), scans, 6)
    floor, building, device = places[:, 3:].T
    return scans.with_labels(xy_m=places[:, :2], floor=floor, building=building, device=device)
