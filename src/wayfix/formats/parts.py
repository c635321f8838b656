"""Naming a part of a file: a split, month, date or floor of a data set, or a sheet."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from wayfix.core.errors import InputError
from wayfix.formats.messages import listing, quoted

MAX_LISTED_PARTS = 30


def choose_parts(
    source: str, parts: Sequence[str], wanted: str | None, spell: Callable[[str], str] = str
) -> list[str]:
    """The parts that a comma list of names and glob patterns picks, in the order of the list.

    A name also picks all below it: "01" picks "01/trn01". `spell` turns it into a pattern.
    """
    if wanted in parts:
        return [str(wanted)]
    if wanted is None:
        if len(parts) == 1:
            return list(parts)
        raise InputError(f"{source} has several parts. {_offer(source, parts)}")
    chosen: list[str] = []
    for term in wanted.split(","):
        name = term.strip().strip("/").lower()
        patterns = ["*"] if name == "all" else [spell(name), spell(name) + "/*"]
        found = [p for p in parts if any(fnmatchcase(p.lower(), pattern) for pattern in patterns)]
        if not found:
            raise InputError(f"{source} has no part {quoted(term)}. {_offer(source, parts)}")
        chosen += found
    return list(dict.fromkeys(chosen))


def _offer(source: str, parts: Sequence[str]) -> str:
    groups = list(dict.fromkeys(part.partition("/")[0] for part in parts))
    names = parts if len(parts) <= MAX_LISTED_PARTS else groups
    return (
        f"Choose from {listing(names, MAX_LISTED_PARTS)}, as in {source}:{parts[0]} "
        f'(part="{parts[0]}" in Python). {source}:all reads them all.'
    )
