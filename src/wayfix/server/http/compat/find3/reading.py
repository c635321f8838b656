"""The location routes that home automation reads."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
from fastapi import Depends, Query, Request, Response

from wayfix.server.http.compat.find3 import shapes
from wayfix.server.http.compat.find3.door import BASE, enter, new_router, succeeded
from wayfix.server.refusals import NotFound
from wayfix.server.service import devices, reports
from wayfix.server.service.access import Caller, Right
from wayfix.server.service.messages import Name, Number

API = BASE + "api/v1/"

router = new_router()


async def _watcher(request: Request, family: str) -> Caller:
    return await enter(request, family, Right.WATCH)


Watcher = Annotated[Caller, Depends(_watcher)]


@router.get(API + "location/{family}/{device:path}")
async def location(caller: Watcher, device: Name) -> Response:
    if not (found := await reports.latest(caller, device)):
        raise NotFound(devices.NEVER_HEARD)
    sighting = found[0].sighting
    return succeeded(
        sighting["note"] or "got location",
        sensors=shapes.sensors(caller.site.name, found[0]),
        analysis=shapes.analysis(sighting),
    )


@router.get(API + "location_basic/{family}/{device:path}")
async def location_basic(caller: Watcher, device: Name) -> Response:
    sighting = orjson.loads(await devices.last_sighting(caller, device))
    best = shapes.guess(sighting)
    data = {
        "loc": best["location"],
        "prob": best["probability"],
        "seen": max(int(time.time() - sighting["time"]), 0),
        "gps": shapes.gps(sighting),
    }
    return succeeded(sighting["note"] or "ok", data=data)


@router.get(API + "locations/{family}")
async def locations(caller: Watcher) -> Response:
    found = [
        {
            "device": report.sighting["device"],
            "sensors": shapes.sensors(caller.site.name, report),
            "prediction": shapes.guess(report.sighting),
        }
        for report in await reports.latest(caller, None)
    ]
    return succeeded("got locations", locations=found)


@router.get(API + "by_location/{family}")
async def by_location(
    caller: Watcher,
    history: Annotated[Number, Query(ge=0)] = 120,
    probability: Number = 0,
    num_scanners: int = 0,
) -> Response:
    """`history` is in minutes before now. FIND3 counts from its newest scan, so nobody leaves."""
    rooms, since_s = defaultdict[str, list[dict[str, Any]]](list), time.time() - history * 60
    for sighting in await _everyone(caller):
        best = shapes.guess(sighting)
        is_recent = sighting["room"] and sighting["time"] >= since_s
        if is_recent and best["probability"] >= probability and sighting["heard"] >= num_scanners:
            rooms[sighting["room"]].append(
                {
                    "device": sighting["device"],
                    "timestamp": datetime.fromtimestamp(sighting["time"], UTC),
                    "probability": best["probability"],
                    "randomized": False,
                    "num_scanners": sighting["heard"],
                }
            )
    found = [
        {"location": room, "total": len(there), "gps": {}, "devices": there}
        for room, there in sorted(rooms.items())
    ]
    return succeeded("got locations", locations=found)


@router.get(API + "devices/{family}")
async def device_names(caller: Watcher) -> Response:
    return succeeded("got devices", devices=[each["device"] for each in await _everyone(caller)])


async def _everyone(caller: Caller) -> list[dict[str, Any]]:
    return list(map(orjson.loads, await devices.last_sightings(caller)))
