"""One batch's entries in a locked site: each device's state, and the history.

Tracks live in the database alone, so it does not matter which process gets a device's next scan.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple
from zlib import crc32

import orjson
from sqlalchemy import Connection, bindparam, select

from wayfix.core.fixes import Fix
from wayfix.server.service.messages import Scan
from wayfix.server.storage.database import insert_rows
from wayfix.server.storage.sites import AnyRow, count_rows, name_key, update_site
from wayfix.server.storage.tables import devices, history
from wayfix.tracking.track import Track

CLOCK_SLACK_S = 60  # A time further ahead than this holds no later scan back.
TICK_S = 1e-5  # Keeps scans without a time in their order.

_STATES = select(
    devices.c.device_key, devices.c.time_s, devices.c.checksum, devices.c.repeats, devices.c.track
).where(
    devices.c.site_id == bindparam("site_id"),
    devices.c.device_key.in_(bindparam("keys", expanding=True)),
)


class Arrival(NamedTuple):
    """A checked scan. One without a `device` has an empty `key`, and leaves no trace."""

    device: str | None
    key: str
    time_s: float | None
    received_s: float
    levels: dict[str, float]
    wifi_json: bytes

    @classmethod
    def of(cls, scan: Scan, device: str | None, received_s: float) -> Arrival:
        wifi_json = orjson.dumps(scan.wifi, option=orjson.OPT_SORT_KEYS)
        key = name_key(device or "")
        return cls(device, key, scan.believed_time_s, received_s, scan.levels(), wifi_json)


class Step(NamedTuple):
    """A device after a scan. A late scan gets its own fix, and leaves the device as it was."""

    arrival: Arrival
    time_s: float
    checksum: int
    repeats: int
    track: Track
    is_late: bool


class Ledger:
    def __init__(self, connection: Connection, site: AnyRow, arrivals: Sequence[Arrival]) -> None:
        self._connection, self._site = connection, site
        keys = list({arrival.key for arrival in arrivals})
        self._states = {
            key: (time_s, checksum, repeats, Track.from_json(track))
            for key, time_s, checksum, repeats, track in connection.execute(
                _STATES, {"site_id": site.id, "keys": keys}
            ).all()
        }
        self._admitted = {"", *self._states}
        has_new = not self._admitted.issuperset(keys)
        self._n_devices = count_rows(connection, devices, site.id) if has_new else 0

    def admits(self, arrivals: Sequence[Arrival], max_devices: int) -> bool:
        new = {arrival.key for arrival in arrivals} - self._admitted
        if new and self._n_devices + len(new) > max_devices:
            return False
        self._n_devices += len(new)
        self._admitted |= new
        return True

    def step(self, arrival: Arrival, seen: Fix) -> Step:
        last_s, last_checksum, repeats, track = self._states.get(arrival.key) or (0, -1, 0, Track())
        last_s = last_s if last_s <= arrival.received_s + CLOCK_SLACK_S else -inf
        time_s = arrival.time_s or max(arrival.received_s, last_s + TICK_S)
        checksum = crc32(arrival.wifi_json)
        if time_s < last_s or not arrival.key:
            return Step(arrival, time_s, checksum, 0, Track(seen), is_late=True)
        if (time_s, checksum) == (last_s, last_checksum):  # Sent again, as its answer was lost.
            return Step(arrival, time_s, checksum, repeats, track, is_late=True)
        repeats = repeats + 1 if checksum == last_checksum else 0
        state = time_s, checksum, repeats, track.step(arrival.levels, seen, time_s)
        self._states[arrival.key] = state
        return Step(arrival, *state, is_late=False)

    def write(
        self, steps: Sequence[Step], tracks: Sequence[Track], answers: Sequence[dict[str, Any]]
    ) -> None:
        """Rows follow the order of their tables' columns."""
        site_id, sequence, entries, latest = self._site.id, self._site.sequence, [], {}
        for step, track, answer in zip(steps, tracks, answers, strict=True):
            arrival, time_s, checksum, repeats, _, is_late = step
            if not arrival.key:
                continue
            sequence += 1
            about = {"time": time_s, "heard": len(arrival.levels), "repeats": repeats}
            sighting = orjson.dumps({"device": arrival.device, **about, **answer}).decode()
            shared = arrival.key, time_s, arrival.received_s, checksum
            wifi = arrival.wifi_json.decode()
            entries.append((site_id, sequence, *shared, is_late, sighting, wifi))
            if not is_late:
                latest[arrival.key] = (site_id, *shared, repeats, sighting), track
        states = [(*row, track.to_json()) for row, track in latest.values()]
        insert_rows(self._connection, history, entries)
        insert_rows(self._connection, devices, states, replace=True)
        update_site(self._connection, site_id, sequence=sequence)
