"""How long work reports that it is getting on."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the fraction of the whole job just finished, so that the calls add up to 1.
Progress: TypeAlias = Callable[[float], None]


def silent(fraction: float) -> None:
    """Report to nobody."""


def share(progress: Progress, part: float) -> Progress:
    """The progress of a step that is `part` of the whole."""
    return lambda fraction: progress(fraction * part)
