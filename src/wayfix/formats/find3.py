"""FIND3's exports, which are scan tables under other names."""

from collections.abc import Mapping
from typing import Any

EARLIEST_TIME = 1e9  # In seconds. A board that has not set its clock yet sends less.


def as_scan(record: Any) -> Any:
    """One of its JSON records as one of ours; anything else as it is."""
    if not (isinstance(record, Mapping) and isinstance(record.get("s"), Mapping)):
        return record
    time = record.get("t")
    return {
        "wifi": record["s"].get("wifi"),
        "room": record.get("l"),
        "device": record.get("d"),
        "time": None if isinstance(time, int | float) and time < EARLIEST_TIME else time,
    }


def as_header(names: list[str]) -> list[str]:
    """Its CSV header as ours; any other header as it is."""
    first, *sensors = names or [""]
    if first.lower() != "location" or not any(name.startswith("wifi-") for name in sensors):
        return names
    return ["room", *(name.removeprefix("wifi-") for name in sensors)]
