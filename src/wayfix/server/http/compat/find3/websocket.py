"""A frame for each scan, which is all the feedback that the Android app shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import orjson
from fastapi import WebSocket, WebSocketDisconnect, status

from wayfix.core.errors import InputError
from wayfix.server.http.compat.find3 import shapes
from wayfix.server.http.compat.find3.door import (
    BASE,
    device_for,
    enter,
    new_router,
    refused,
    token_in,
)
from wayfix.server.http.guard import service_of
from wayfix.server.monitoring import REQUESTS
from wayfix.server.refusals import Malformed, Refusal, status_of
from wayfix.server.service import reports
from wayfix.server.service.access import Right

EVERYONE = "all"
MAX_FRAMES_IN = 1000  # The app sends one. A client that chats on is welcome to connect again.

router = new_router()


@router.websocket(BASE + "ws")
async def follow(socket: WebSocket, family: str = "", device: str = "") -> None:
    try:
        if not (family and device):
            raise Malformed("This needs ?family=FAMILY&device=DEVICE.")
        is_all = device.lower() == EVERYONE
        caller = await enter(socket, family, Right.WATCH, *([] if is_all else [Right.LOCATE]))
        chosen = None if is_all else device_for(caller, device)
        updates = await service_of(socket).follow(caller, token_in(socket, family), chosen)
    except InputError as error:
        REQUESTS.labels("/ws", status_of(error)).inc()
        await socket.send_denial_response(refused(error))
        return
    REQUESTS.labels("/ws", status.HTTP_101_SWITCHING_PROTOCOLS).inc()
    await socket.accept()
    async with aclosing(updates), asyncio.TaskGroup() as group:
        news = reports.following(caller, chosen, updates)
        tasks = [
            group.create_task(_tell(socket, caller.site.name, news)),
            group.create_task(_discard_frames(socket)),
        ]
        done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
    if code := done.pop().result():
        with suppress(WebSocketDisconnect):
            await socket.close(code)


async def _tell(socket: WebSocket, site: str, news: AsyncIterator[reports.Report]) -> int | None:
    """The code to close with, unless the client has gone. Any other JSON would crash the app."""
    try:
        async for report in news:
            await socket.send_text(orjson.dumps(shapes.frame(site, report)).decode())
    except WebSocketDisconnect:
        return None
    except Refusal:  # The client learns why when it connects again.
        return status.WS_1008_POLICY_VIOLATION
    return status.WS_1012_SERVICE_RESTART


async def _discard_frames(socket: WebSocket) -> int | None:
    for _ in range(MAX_FRAMES_IN):
        if (await socket.receive())["type"] == "websocket.disconnect":
            return None
    return status.WS_1008_POLICY_VIOLATION
