"""Findings in plain words."""

from collections.abc import Iterable
from typing import NamedTuple

from wayfix.core.names import floor_name
from wayfix.core.scans import Scans

MAX_LISTED = 6


class Item(NamedTuple):
    """An access point, spot or room at fault, and why it is thought so."""

    name: str
    evidence: str = ""


class Finding(NamedTuple):
    """`kind` is for programs: dead, duplicates, thin, mislabelled, shifted or lookalike."""

    kind: str
    title: str
    meaning: str
    cure: str
    items: list[Item]

    @property
    def heading(self) -> str:
        return f"{self.title}: {len(self.items):,}" if len(self.items) > 1 else self.title

    def examples(self) -> list[str]:
        """The first few items, as lines of text."""
        lines = [": ".join(filter(None, item)) for item in self.items[:MAX_LISTED]]
        if len(self.items) > MAX_LISTED:
            lines.append(f"and {len(self.items) - MAX_LISTED:,} more (--json lists all)")
        return lines if any(item.evidence for item in self.items) else [", ".join(lines)]


def found(candidates: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in candidates if finding.items]


def room_name(scans: Scans, row: int) -> str:
    floor = floor_name(scans.building[row], scans.floor[row])
    return _joined(floor, scans.room[row] and f'"{scans.room[row]}"')


def spot_name(scans: Scans, row: int) -> str:
    x_m, y_m = scans.xy_m[row]
    return _joined(room_name(scans, row), None if x_m != x_m else f"at ({x_m:.1f}, {y_m:.1f})")


def _joined(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))
