"""Pieces of the sentences that tell a user what is wrong."""

from collections.abc import Sequence

from wayfix.core.errors import notes

MAX_SHOWN_CHARACTERS = 60


def quoted(text: str) -> str:
    """A cell or a name, short and with its control characters escaped."""
    cut = len(text) > MAX_SHOWN_CHARACTERS
    return repr(text[:MAX_SHOWN_CHARACTERS] + "..." * cut)


def listing(names: Sequence[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - limit:,} more" * (len(names) > limit)
    return ", ".join(map(quoted, names[:limit])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def option(name: str, value: str | float) -> str:
    """An option as the command takes it and as Python does."""
    typed, literal = (value, f'"{value}"') if isinstance(value, str) else (f"{value:g}",) * 2
    return f"--{name.replace('_', '-')} {typed} ({name}={literal} in Python)"


def note(source: object, remark: str) -> None:
    notes.warning("%s: %s", source, remark)
