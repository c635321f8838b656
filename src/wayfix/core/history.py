"""A survey, and the periods that follow it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from wayfix.core.scans import Scans


class Period(NamedTuple):
    """All are labelled; a replay hides the labels of `traffic` before it adapts."""

    name: str
    traffic: Scans
    new_survey: Scans  # What someone who surveyed again would have had.
    test: Scans


@dataclass(frozen=True)
class History:
    survey: Scans
    periods: list[Period]
    credit: str = ""

    def rooms_only(self) -> History:
        """With rooms in place of coordinates; a spot without a room is named by its position."""
        periods = [Period(period.name, *map(_named, period[1:])) for period in self.periods]
        return History(_named(self.survey), periods, self.credit)


def _named(scans: Scans) -> Scans:
    rooms = [
        room or f"{x:.2f}, {y:.2f}" for room, (x, y) in zip(scans.room, scans.xy_m, strict=True)
    ]
    return scans.with_labels(room=rooms, xy_m=float("nan"))
