"""What can be found out about an access point."""

from enum import Enum, auto
from typing import NamedTuple


class Sign(Enum):
    """What was seen of an access point."""

    NOTHING = auto()  # Too few scans came near it to tell.
    SILENT = auto()  # Not heard where it should be.
    AS_MAPPED = auto()
    AS_SURVEYED = auto()  # It had moved, and has its first pattern again.
    OFF_LEVEL = auto()  # The mapped pattern, stronger or weaker throughout.
    ELSEWHERE = auto()  # A steady pattern that the map does not have.
    OVERLOOKED = auto()  # Labelled scans heard it, but faintly or only beyond the old survey.
    SUCCESSOR = auto()  # An unknown one with the very pattern of a silent one.
    LOOKALIKE = auto()  # An unknown one with much the pattern of a surveyed one.
    ROAMING = auto()  # No steady pattern: it follows a person.


class Finding(NamedTuple):
    sign: Sign
    evidence: str
    shift_db: float = 0.0
    resembles: str = ""


NOTHING = Finding(Sign.NOTHING, "")
