"""How one cell is spelled: numbers, words for nothing, and text that looks like a formula."""

import math
import re
import unicodedata

from wayfix.core.names import as_label

# What a cell that holds neither a number nor nothing counts as. No cell parses to infinity.
WORD = math.inf

MISSING = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "\u2212", "?", ".", "\\n"}
    | {"na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "nat", "null", "none", "nil"}
)
DASHES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014", "-"))

_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([,.'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)[,.]\d+)?")


def as_text(value: object) -> str:
    """A Python value as a cell would show it."""
    return value if isinstance(value, str) else as_label(value) or ""


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def as_number(text: str, units: tuple[str, ...] = ()) -> float:
    """The number in a cell, which may end in one of `units`; NaN if missing, or else `WORD`.

    A lone point or comma is the decimal mark.
    """
    if not _PLAIN_NUMBER.fullmatch(text):
        if is_missing(text):
            return math.nan
        text = unicodedata.normalize("NFKC", text).strip().lstrip("'").lower().translate(DASHES)
        unit = next((unit for unit in units if text.endswith(unit)), "")
        text = text.removesuffix(unit).rstrip()
        grouped = _GROUPED_NUMBER.fullmatch(text)
        if grouped and (grouped[1] not in ",." or text.count(",") + text.count(".") > 1):
            text = text.replace(grouped[1], "")
        text = text.replace(",", ".")
        if not _PLAIN_NUMBER.fullmatch(text):
            return WORD
    number = float(text)
    return number if math.isfinite(number) else WORD


def _could_run(text: str) -> bool:
    # Text that only looks escaped is escaped too, so that reading can undo exactly one step.
    bare = text.lstrip("'")
    return bare.startswith(tuple("=+-@\t\r")) and not _PLAIN_NUMBER.fullmatch(bare)


def escape_formula(text: str) -> str:
    """Keep a spreadsheet from running a label as a formula."""
    return f"'{text}" if _could_run(text) else text


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return text[1:] if text.startswith("'") and _could_run(text) else text
