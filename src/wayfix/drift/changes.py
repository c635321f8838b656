"""What an update found and did."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from wayfix.core.names import floor_name, printable
from wayfix.drift.staleness import Area

HEADINGS = {
    "gone": "Gone (no longer used, but kept in case they return)",
    "back": "Back (used again)",
    "new": "New (now used)",
    "renamed": "Renamed (the old map carries over)",
    "moved": "Moved (mapped again)",
    "shifted": "Shifted in power (the map is corrected)",
    "travelling": "Travelling, like a phone's hotspot (not used)",
}
MAX_LISTED = 10


@dataclass(frozen=True)
class Changes:
    """Lists of access point ids, with the `evidence` for each in words. `str` gives a summary.

    `renamed` holds (old, new) pairs. `resurvey` holds the areas that need a short new survey.
    Of the `scans` given, `scans_used` were taken on the site and were no repeats, and
    `scans_labelled` joined the survey.
    """

    gone: list[str] = field(default_factory=list)
    back: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    shifted: list[str] = field(default_factory=list)
    travelling: list[str] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)
    resurvey: list[Area] = field(default_factory=list)
    scans: int = 0
    scans_used: int = 0
    scans_labelled: int = 0
    scans_elsewhere: int = 0
    parts_refitted: int = 0

    def __bool__(self) -> bool:
        """Whether any access point changed."""
        return any(getattr(self, name) for name in HEADINGS)

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    @property
    def summary(self) -> str:
        """The counts on one line, such as "2 gone, 3 new"."""
        return ", ".join(
            f"{len(items)} {name}" for name in HEADINGS if (items := getattr(self, name))
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"resurvey": [area._asdict() for area in self.resurvey]}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Changes:
        renamed = [tuple(pair) for pair in values["renamed"]]
        resurvey = [Area(**area) for area in values["resurvey"]]
        values = values | {"renamed": renamed, "resurvey": resurvey}
        return cls(**values)

    def _lines(self) -> Iterator[str]:
        if self.scans:
            yield f"Used {self.scans_used:,} of {self.scans:,} scans."
        if self.scans_elsewhere:
            yield (
                f"{self.scans_elsewhere:,} do not sound like this site. "
                "If they are from it, survey where they were taken."
            )
        if self.scans_labelled:
            yield f"{self.scans_labelled:,} had labels and joined the survey."
        if not self:
            yield "No access point was seen to change."
        for name, heading in HEADINGS.items():
            if items := getattr(self, name):
                yield f"{heading}: {len(items)}"
                for item in items[:MAX_LISTED]:
                    ap, label = (
                        (item[1], " is now ".join(item)) if name == "renamed" else (item, item)
                    )
                    yield f"  {label}: {self.evidence[ap]}"
                if len(items) > MAX_LISTED:
                    yield f"  and {len(items) - MAX_LISTED} more"
        if self.resurvey:
            yield "These areas need a short new survey:"
            yield from (f"  {_describe(area)}" for area in self.resurvey)
        else:
            yield "No area needs a new survey."


def _describe(area: Area) -> str:
    where = [floor_name(area.building, area.floor)]
    if area.bounds_m:
        where.append("x {0:.0f} to {2:.0f} m, y {1:.0f} to {3:.0f} m".format(*area.bounds_m))
    if area.rooms:
        where.append(
            ", ".join(area.rooms[:MAX_LISTED]) + " and more" * (len(area.rooms) > MAX_LISTED)
        )
    text = "; ".join(filter(None, where))
    return f"{text}: {area.remaining_share:.0%} of the surveyed signal remains"
