"""Floors, buildings, rooms, devices and visits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

import numpy as np

from wayfix.core.arrays import Labels
from wayfix.core.scans import Scans
from wayfix.formats.blocks import Column
from wayfix.formats.cells import DASHES, is_missing
from wayfix.formats.header import split_unit
from wayfix.formats.messages import listing, note, quoted

PLACES = ("floor", "building", "room")


def read_labels(field: str, column: Column, blanks: Collection[str]) -> Labels:
    """The label in each row. "NA" is one, unless it is among the table's words for `blanks`."""
    labels = [text.strip() for text in column.texts]
    if field in ("floor", "building"):
        labels = list(map(_as_whole_number, labels))
    if split_unit(column.name)[0] == "spaceid":  # UJIIndoorLoc's way to say "no room".
        blanks = {*blanks, "0"}
    labels = ["" if label in blanks else label for label in labels]
    if doubtful := [label for label in labels if label and is_missing(label)]:
        remark = f"kept {listing(doubtful)} as a {field}. For no {field}, leave the cell empty."
        note(column.table.source, remark)
    return np.array([label or None for label in labels], object)[column.codes]


def _as_whole_number(label: str) -> str:
    # A column of whole numbers with a gap in it comes out of pandas as 1.0, 2.0.
    whole = re.fullmatch(r"(-?\d+)([.,]0+)?", label.translate(DASHES))
    return whole[1] if whole else label


def unify_spellings(source: str, scans: Scans) -> Scans:
    """Give places that differ only in letter case or spacing their most common spelling."""
    changes = {}
    merged: list[tuple[str, str]] = []
    for field in PLACES:
        labels = getattr(scans, field).tolist()
        usual: dict[str, str] = {}
        spelling = {}
        for label, _ in Counter(filter(None, labels)).most_common():
            key = unicodedata.normalize("NFC", " ".join(label.lower().split()))
            if usual.setdefault(key, label) != label:
                spelling[label] = usual[key]
        if spelling:
            changes[field] = [spelling.get(label, label) for label in labels]
            merged += spelling.items()
    if merged:
        more = f", and {len(merged) - 1:,} more like it" * (len(merged) > 1)
        note(source, f"took {quoted(merged[0][0])} to mean {quoted(merged[0][1])}{more}.")
    return scans.with_labels(**changes)
