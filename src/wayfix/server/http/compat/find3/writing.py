"""Scans from FIND3's clients. One that names a room teaches it."""

import time
from typing import Any

from fastapi import Request, Response
from pydantic import Field, TypeAdapter

from wayfix.formats.find3 import as_scan
from wayfix.server.http.compat.find3.door import BASE, device_for, enter, new_router, succeeded
from wayfix.server.http.guard import MAX_OPEN_BYTES, read_body, service_of
from wayfix.server.refusals import NotFound, Refusal
from wayfix.server.service.access import Right
from wayfix.server.service.messages import (
    SCAN,
    SURVEY_SCAN,
    Level,
    Message,
    Number,
    Text,
    checked,
    from_json,
)
from wayfix.server.service.tokens import TOKEN

router = new_router()


class _Record(Message):
    f: Text = ""
    d: Text = ""
    l: Text | None = None  # noqa: E741
    t: Number | None = None
    s: dict[str, Any]


class _OldReading(Message):
    mac: Text
    rssi: Level


class _OldRecord(Message):
    group: Text = ""
    username: Text = ""
    location: Text | None = None
    timestamp: Number | None = None
    readings: list[_OldReading] = Field(alias="wifi-fingerprint")

    def as_record(self, room: str | None) -> _Record:
        wifi = {reading.mac: reading.rssi for reading in self.readings}
        return _Record(f=self.group, d=self.username, l=room, t=self.timestamp, s={"wifi": wifi})


_RECORD, _OLD_RECORD = TypeAdapter(_Record), TypeAdapter(_OldRecord)


@router.post(BASE + "data")
async def data(request: Request) -> Response:
    return await _take(request, checked(_RECORD, await _json(request)))


@router.post(BASE + "track")
async def track(request: Request) -> Response:
    return await _take(request, checked(_OLD_RECORD, await _json(request)).as_record(None))


@router.post(BASE + "learn")
async def learn(request: Request) -> Response:
    old = checked(_OLD_RECORD, await _json(request))
    return await _take(request, old.as_record(old.location))


@router.post(BASE + "passive")
async def passive() -> Response:
    raise NotFound("wayfix has no passive mode, since it records bystanders.")


async def _json(request: Request) -> Any:
    """Read before the token is known, since it may be inside."""
    return from_json(await read_body(request, MAX_OPEN_BYTES))


async def _take(request: Request, record: _Record) -> Response:
    fields = as_scan(dict(record))
    room = (fields["room"] or "").strip().lower()  # As the app does, but not the other clients.
    caller = await enter(request, record.f, Right.SURVEY if room else Right.LOCATE)
    device = device_for(caller, fields["device"])
    if TOKEN.search(f"{device} {room}"):
        raise Refusal("The token belongs in the address or the family, where nobody else sees it.")
    wifi = {} if fields["wifi"] is None else fields["wifi"]
    scan = checked(SCAN, {"wifi": wifi, "device": device, "time": fields["time"]})
    service, message = service_of(request), "inserted data"
    if room and scan.levels():
        scan.time = scan.believed_time_s or time.time()  # Ties its survey scan to its sighting.
        labelled = checked(SURVEY_SCAN, dict(scan, room=room))
        if not await service.surveying.add_once(caller, labelled):
            message = "already learned this scan"
    if not (room and request.query_params.get("justsave") == "1"):
        await service.locating.locate(caller, [scan], patient=False)  # A board waits only 2.5 s.
    if room and not scan.levels():
        raise Refusal("The scan heard no Wi-Fi access point, so it teaches nothing.")
    return succeeded(message)
