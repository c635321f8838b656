"""Sightings together with their scans, for protocols that echo a scan back."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import and_, select

from wayfix.server.service.access import Caller, Right
from wayfix.server.service.devices import about
from wayfix.server.service.live import Update
from wayfix.server.service.surveying import among_recent
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import devices, history, survey

RECEIPT = ("device", "time", "heard", "repeats")


class Report(NamedTuple):
    """A token that may not watch gets a receipt: no place, and no `wifi`, which would tell it.

    `taught` is the room under which the scan went into the survey, if it did.
    """

    sighting: dict[str, Any]
    wifi: dict[str, float | None] | None
    taught: str | None


async def latest(caller: Caller, device: str | None) -> list[Report]:
    """Of one device, or of all that the token may see."""
    if not device:
        caller.grant.require(Right.WATCH)
    same = ("site_id", "device_key", "time_s", "checksum")
    query = (
        select(devices.c.device_key, devices.c.sighting, history.c.wifi)
        .outerjoin(history, and_(*(devices.c[name] == history.c[name] for name in same)))
        .where(*about(devices, caller, device))
        .order_by(devices.c.device_key)
    )
    return await _reports(caller, await caller.database.ask(lambda c: c.execute(query).all()))


async def following(
    caller: Caller, device: str | None, updates: AsyncIterator[Update]
) -> AsyncIterator[Report]:
    """The latest, then each new one."""
    if await anext(updates, None):  # From here on, the stream misses nothing.
        for report in await latest(caller, device):
            yield report
    async for update in updates:
        for report in await _reports(caller, update.rows):
            yield report


async def _reports(caller: Caller, rows: Sequence[AnyRow]) -> list[Report]:
    rooms: dict[tuple[str, float], str | None] = {}
    if rows and caller.grant.may(Right.READ_MAP):
        query = select(survey.c.device_key, survey.c.time_s, survey.c.room).where(
            *among_recent(caller, rows[0].device_key if len(rows) == 1 else None)
        )
        taught = await caller.database.ask(lambda c: c.execute(query).all())
        rooms = {(key, time_s): room for key, time_s, room in taught}
    reports = []
    for row in rows:
        sighting = orjson.loads(row.sighting)
        room = rooms.get((row.device_key, sighting["time"]))
        if caller.grant.may(Right.WATCH):
            reports.append(Report(sighting, orjson.loads(row.wifi or "{}"), room))
        else:
            reports.append(Report({name: sighting[name] for name in RECEIPT}, None, room))
    return reports
