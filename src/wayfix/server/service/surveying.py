"""A site's survey: adding to it for good, handing it out, and taking from it."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, func, select

from wayfix.server.monitoring import SURVEYED
from wayfix.server.refusals import Refusal
from wayfix.server.service.access import Caller
from wayfix.server.service.batching import BATCH_SIZE, Batcher
from wayfix.server.service.devices import about
from wayfix.server.service.messages import SurveyScan
from wayfix.server.service.survey_files import read_survey_file
from wayfix.server.storage.database import insert_rows
from wayfix.server.storage.scans import read_survey
from wayfix.server.storage.sites import AnyRow, ask_for_build, lock_site, name_key, update_site
from wayfix.server.storage.tables import models, sites, survey

RECENT_SCANS = 2000  # How far back in a survey a device's cached scan is recognised.


class Entry(NamedTuple):
    """A survey row, from its `digest` on."""

    digest: bytes
    device_key: str | None
    device: str | None
    time_s: float | None
    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    room: str | None
    visit: str | None
    wifi: str


class Surveying:
    def __init__(self) -> None:
        self._batcher = Batcher[tuple[Caller, list[Entry]], dict[str, Any]]("survey", _store)

    async def add(self, caller: Caller, scans: Sequence[SurveyScan]) -> dict[str, Any]:
        """Answers `batch`, `stored` and `repeats`, once the scans are synced to disk."""
        found = _entries(caller, scans)
        entries = await asyncio.to_thread(list, found) if len(scans) > BATCH_SIZE else list(found)
        stored = await self._batcher.submit((caller, entries), len(entries), caller.site.id)
        caller.on_change()
        return stored

    async def add_once(self, caller: Caller, scan: SurveyScan) -> bool:
        """Whether it was new. A phone sends its cached scan again and again, with new times."""
        (entry,) = _entries(caller, [scan])
        copies = select(survey.c.number).where(
            *among_recent(caller, scan.device), survey.c.wifi == entry.wifi
        )
        if await caller.database.ask(lambda c: c.scalar(copies.limit(1))):
            return False
        return bool((await self.add(caller, [scan]))["stored"])

    async def add_file(self, caller: Caller, name: str, data: bytes) -> dict[str, Any]:
        scans, remarks = await asyncio.to_thread(read_survey_file, name, data)
        return await self.add(caller, scans) | {"notes": remarks}


def among_recent(caller: Caller, device: str | None) -> list[ColumnElement[bool]]:
    """Conditions for the last survey scans, which cost the same in a survey of any size."""
    last = select(sites.c.survey_number).where(sites.c.id == caller.site.id).scalar_subquery()
    return [*about(survey, caller, device), survey.c.number > last - RECENT_SCANS]


async def export_csv(caller: Caller, *, long: bool) -> Iterator[bytes]:
    from wayfix.formats import export, sinks

    ours = about(survey, caller)
    scans = await caller.database.ask(lambda c: read_survey(c, caller.site.id, *ours))
    frames = export.scan_frames(scans, long=long, mark_empty=True)
    first = await asyncio.to_thread(next, frames)  # It may still be refused.

    def pieces() -> Iterator[bytes]:
        yield sinks.delimited(first, ",", with_header=True) if len(scans) else b"x,y,room\n"
        yield from (sinks.delimited(frame, ",", with_header=False) for frame in frames)

    return pieces()


async def remove(caller: Caller, batch: int | None, room: str | None, device: str | None) -> int:
    """Take out the scans that match all that is given. Models that hold them get replaced."""
    if (batch, room, device) == (None, None, None):
        raise Refusal("Say which scans to remove: a batch, a room or a device.")
    chosen: list[ColumnElement[bool]] = about(survey, caller, device)
    chosen += [] if batch is None else [survey.c.batch == batch]
    chosen += [] if room is None else [survey.c.room == room]

    def work(connection: Connection, site: AnyRow) -> int:
        first = connection.scalar(select(func.min(survey.c.number)).where(*chosen))
        if first is None:
            return 0
        holding = models.c.site_id == site.id, models.c.survey_number >= first
        connection.execute(models.update().where(*holding).values(is_stale=True))
        update_site(connection, site.id, survey_removals=site.survey_removals + 1)
        ask_for_build(connection, site)
        return connection.execute(survey.delete().where(*chosen)).rowcount

    return await caller.change(work)


def _entries(caller: Caller, scans: Sequence[SurveyScan]) -> Iterator[Entry]:
    """Equal scans within one request all count; the same request again adds nothing."""
    n_seen, now_s = Counter[bytes](), time.time()
    for scan in scans:
        scan.levels()  # Refuses percentages.
        device = caller.grant.speaking_for(scan.device)
        key = name_key(device) if device else None
        wifi = orjson.dumps(scan.wifi, option=orjson.OPT_SORT_KEYS)
        place: tuple[Any, ...] = scan.x, scan.y, scan.floor, scan.building, scan.room, scan.visit
        content = orjson.dumps([key, scan.time, scan.id, *place]) + wifi
        n_seen[content] += 1
        digest = hashlib.blake2b(b"%d%b" % (n_seen[content], content), digest_size=16).digest()
        time_s = None if scan.time is None else scan.believed_time_s or now_s
        yield Entry(digest, key, device, time_s, *place, wifi.decode())  # type: ignore[call-arg]


def _store(requests: list[tuple[Caller, list[Entry]]]) -> list[dict[str, Any]]:
    caller = requests[0][0]

    def work(connection: Connection) -> list[dict[str, Any]]:
        site, rows, batches = lock_site(connection, caller.site.id), [], []
        number = site.survey_number
        for _, entries in requests:
            batches.append(number + 1)
            rows += [(site.id, number + i, number + 1, *e) for i, e in enumerate(entries, 1)]
            number += max(len(entries), 1)
        insert_rows(connection, survey, rows)
        new = survey.c.site_id == site.id, survey.c.number > site.survey_number
        counts = select(survey.c.batch, func.count()).where(*new).group_by(survey.c.batch)
        stored = Counter(dict(connection.execute(counts).all()))
        update_site(connection, site.id, survey_number=number)
        if stored:
            ask_for_build(connection, site)
        return [
            {"batch": batch, "stored": stored[batch], "repeats": len(entries) - stored[batch]}
            for batch, (_, entries) in zip(batches, requests, strict=True)
        ]

    results = caller.database.write(work)
    SURVEYED.labels(caller.site.name).inc(sum(result["stored"] for result in results))
    return results
