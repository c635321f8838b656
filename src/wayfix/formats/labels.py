"""Floors, buildings, rooms, devices and visits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from wayfix.core.arrays import Labels
from wayfix.core.scans import Scans
from wayfix.formats.cells import DASHES
from wayfix.formats.header import split_unit
from wayfix.formats.messages import note, quoted

PLACES = ("floor", "building", "room")


def read_labels(field: str, name: str, cells: Labels, blanks: Collection[str]) -> Labels:
    """The label in each cell. "NA" is one, unless it is among the table's words for `blanks`."""
    if split_unit(name)[0] == "spaceid":  # UJIIndoorLoc's way to say "no room".
        blanks = {*blanks, "0"}
    texts = cells.tolist()
    label_of: dict[str, str | None] = {}
    for text in set(texts):
        label = as_written(field, text)
        label_of[text] = None if label in blanks else label or None
    return np.array([label_of[text] for text in texts], object)


def as_written(field: str, text: str) -> str:
    return _as_whole_number(text) if field in ("floor", "building") else text


def _as_whole_number(label: str) -> str:
    # A column of whole numbers with a gap in it comes out of pandas as 1.0, 2.0.
    whole = re.fullmatch(r"(-?\d+)([.,]0+)?", label.translate(DASHES))
    return whole[1] if whole else label


def spelling_key(label: str) -> str:
    return unicodedata.normalize("NFC", " ".join(label.lower().split()))


class Spellings:
    """Gives places that differ only in letter case or spacing their most common spelling."""

    def __init__(self, blocks: Iterable[Mapping[str, Labels]]) -> None:
        counts = {field: Counter[str]() for field in PLACES}
        for labels in blocks:
            for field in labels.keys() & counts.keys():
                counts[field].update(filter(None, labels[field].tolist()))
        self._changes: dict[str, dict[str, str]] = {}
        for field, count in counts.items():
            usual: dict[str, str] = {}
            for label, _ in count.most_common():
                if (first := usual.setdefault(spelling_key(label), label)) != label:
                    self._changes.setdefault(field, {})[label] = first

    def unify(self, scans: Scans) -> Scans:
        return scans.with_labels(
            **{
                field: [usual.get(label, label) for label in getattr(scans, field).tolist()]
                for field, usual in self._changes.items()
            }
        )

    def report(self, source: str) -> None:
        if merged := [pair for usual in self._changes.values() for pair in usual.items()]:
            more = f", and {len(merged) - 1:,} more like it" * (len(merged) > 1)
            note(source, f"took {quoted(merged[0][0])} to mean {quoted(merged[0][1])}{more}.")


def unify_spellings(source: str, scans: Scans) -> Scans:
    spellings = Spellings([{field: getattr(scans, field) for field in PLACES}])
    spellings.report(source)
    return spellings.unify(scans)
