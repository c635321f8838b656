"""Surveying from a page: it says where a device was and when, and those scans join the survey."""

import time
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import orjson
from pydantic import BaseModel, model_validator
from sqlalchemy import Connection, select

from wayfix.server.refusals import Refusal, TooLarge
from wayfix.server.service.access import Caller
from wayfix.server.service.devices import about
from wayfix.server.service.messages import (
    Label,
    Message,
    Metres,
    Name,
    Number,
    Placed,
    SurveyScan,
    holding,
)
from wayfix.server.service.surveying import Surveying
from wayfix.server.storage.tables import devices, history

OLDEST_S = 30 * 60
DELIVERY_S = 10  # A scan that was taken longer before a span than this was kept while offline.
MAX_SCANNERS, MAX_WAYPOINTS, MAX_SCANS = 1000, 2000, 10_000


class Scanner(BaseModel):
    """`age` is the seconds since its last scan arrived."""

    device: str
    time: float
    age: float
    heard: int
    repeats: int


class Stay(Placed):
    """The device stood at x and y, or in a room. Times are by the server's clock."""

    device: Name
    since: Number
    until: Number

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.until < self.since:
            raise ValueError("A stay cannot end before it starts")
        return self


class Waypoint(Message):
    time: Number
    x: Metres
    y: Metres


class Walk(Message):
    """The device went straight, at an even pace, from each waypoint to the next."""

    device: Name
    floor: Label | None = None
    building: Label | None = None
    waypoints: Annotated[list[Waypoint], holding(at_least=2, at_most=MAX_WAYPOINTS)]

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if any(second.time < first.time for first, second in pairwise(self.waypoints)):
            raise ValueError("The waypoints must be in the order of their times")
        return self


class _Picked(NamedTuple):
    scans: list[SurveyScan]
    n_cached: int
    n_empty: int


async def scanners(caller: Caller) -> list[Scanner]:
    """The devices heard from in the last half hour, the latest first."""
    now_s = time.time()
    query = (
        select(devices.c.sighting, devices.c.received_s)
        .where(*about(devices, caller), devices.c.received_s > now_s - OLDEST_S)
        .order_by(devices.c.received_s.desc(), devices.c.device_key)
        .limit(MAX_SCANNERS)
    )
    return await caller.database.ask(
        lambda connection: [
            Scanner(**orjson.loads(sighting), age=max(now_s - received_s, 0))
            for sighting, received_s in connection.execute(query)
        ]
    )


async def add_stay(surveying: Surveying, caller: Caller, stay: Stay) -> dict[str, Any]:
    place = {"x": stay.x, "y": stay.y, "room": stay.room}
    return await _add(surveying, caller, stay, (stay.since, stay.until), lambda _: place)


async def add_walk(surveying: Surveying, caller: Caller, walk: Walk) -> dict[str, Any]:
    times_s, x_m, y_m = np.array([(point.time, point.x, point.y) for point in walk.waypoints]).T

    def place_at(time_s: float) -> dict[str, Any]:
        x, y = (round(float(np.interp(time_s, times_s, axis)), 3) for axis in (x_m, y_m))
        return {"x": x, "y": y}

    span_s = walk.waypoints[0].time, walk.waypoints[-1].time
    return await _add(surveying, caller, walk, span_s, place_at)


async def _add(
    surveying: Surveying,
    caller: Caller,
    outing: Stay | Walk,
    span_s: tuple[float, float],
    place_at: Callable[[float], dict[str, Any]],
) -> dict[str, Any]:
    ours = *about(history, caller, outing.device), history.c.received_s.between(*span_s)
    if span_s[0] < time.time() - OLDEST_S:
        raise Refusal("That began over 30 minutes ago by the server's clock, which /v1/now tells.")
    labels: dict[str, Any] = {
        "device": outing.device,
        "floor": outing.floor,
        "building": outing.building,
    }

    def pick(connection: Connection) -> _Picked:
        query = select(history).where(*ours).order_by(history.c.sequence).limit(MAX_SCANS + 1)
        rows = connection.execute(query).all()
        if len(rows) > MAX_SCANS:
            raise TooLarge(f"Over {MAX_SCANS:,} scans arrived in that time. Take a shorter one.")
        # The device's clock may be wrong. The scan that came soonest tells by how much.
        behind_s = min((row.received_s - row.time_s for row in rows), default=0)
        rows = [row for row in rows if row.time_s + behind_s >= span_s[0] - DELIVERY_S]
        scans: dict[str, SurveyScan] = {}
        n_empty = 0
        for row in rows:
            sighting = orjson.loads(row.sighting)
            n_empty += not sighting["heard"]
            # Even the first copy in the span is no use, if the scan was taken before it.
            if sighting["heard"] and not sighting["repeats"] and row.wifi not in scans:
                fields = labels | place_at(row.time_s + behind_s) | {"time": row.time_s}
                scans[row.wifi] = SurveyScan.model_construct(wifi=orjson.loads(row.wifi), **fields)
        return _Picked(list(scans.values()), len(rows) - len(scans) - n_empty, n_empty)

    picked = await caller.database.ask(pick)
    stored = await surveying.add(caller, picked.scans)
    return stored | {"repeats": stored["repeats"] + picked.n_cached, "empty": picked.n_empty}
