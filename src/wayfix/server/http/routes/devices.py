import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from wayfix.server.http.guard import (
    SITE,
    Eraser,
    Watcher,
    fragments,
    json_response,
    new_router,
    raw,
    service_of,
    token_of,
)
from wayfix.server.refusals import Refusal
from wayfix.server.service import devices, live
from wayfix.server.service.messages import Name, Number, Sighting

EVENTS = "text/event-stream"
KEEP_ALIVE_S = 5
MAX_HISTORY_ROWS = 100_000

router = new_router("devices")


class Recent(BaseModel):
    """Pass `sequence` as `after` next time."""

    sequence: int
    fixes: list[Sighting]


@router.get(SITE + "/devices", response_model=list[Sighting])
async def list_devices(caller: Watcher) -> Response:
    """Each device's last sighting."""
    return json_response(fragments(await devices.last_sightings(caller)))


@router.get(SITE + "/devices/{device:path}", response_model=Sighting)
async def read_device(caller: Watcher, device: Name) -> Response:
    """One device's last sighting."""
    return Response(await devices.last_sighting(caller, device), media_type="application/json")


@router.delete(SITE + "/devices/{device:path}", status_code=204)
async def erase_device(caller: Eraser, device: Name) -> None:
    """Erase its history, state and tokens, and take its name and times off its survey scans."""
    await devices.erase(caller, device)


@router.get(SITE + "/history", response_model=list[Sighting])
async def read_history(
    caller: Watcher,
    device: Name,
    since: Number | None = None,
    until: Number | None = None,
    limit: Annotated[int, Query(ge=1, le=MAX_HISTORY_ROWS)] = 1000,
) -> Response:
    """Oldest first: the first `limit` sightings from `since` on or, without it, the last."""
    return json_response(fragments(await devices.sightings(caller, device, since, until, limit)))


@router.get(SITE + "/export", response_class=Response, responses={200: raw("application/jsonl")})
async def export_device(caller: Watcher, device: Name) -> Response:
    """All scans and fixes that are stored about a device, one to a line."""
    return StreamingResponse(devices.export(caller, device), media_type="application/jsonl")


@router.get(SITE + "/live", response_model=Recent)
async def follow_fixes(
    request: Request, caller: Watcher, after: Annotated[int | None, Query(ge=0, lt=2**53)] = None
) -> Response:
    """The fixes since `after`; or, with `Accept: text/event-stream`, all from now on.

    The stream's event `devices` holds every device's last sighting, and comes first and after an
    erasure. Its event `fixes` holds new sightings.
    """
    if EVENTS in request.headers.get("accept", ""):
        events = _events(await service_of(request).follow(caller, token_of(request)))
        return StreamingResponse(events, headers={"X-Accel-Buffering": "no"}, media_type=EVENTS)
    news = await caller.database.ask(lambda c: live.news(c, caller.site.id, after))
    fixes = fragments([row.sighting for row in news.of(caller.grant.device)])
    return json_response({"sequence": news.sequence, "fixes": fixes})


async def _events(updates: AsyncIterator[live.Update]) -> AsyncIterator[str]:
    sent_s = time.monotonic()
    with suppress(Refusal):  # The client learns why when it connects again.
        async for rows, everyone in updates:
            if everyone is not None:
                yield f"event: devices\ndata: [{','.join(everyone)}]\n\n"
            elif rows:
                yield f"event: fixes\ndata: [{','.join(row.sighting for row in rows)}]\n\n"
            elif time.monotonic() > sent_s + KEEP_ALIVE_S:
                yield ":\n\n"
            else:
                continue
            sent_s = time.monotonic()
