"""The UDP adapter: a JSON scan in a datagram, and a reply that is never longer."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from pydantic import TypeAdapter
from pydantic_core import to_json

from wayfix.core.errors import InputError
from wayfix.server.monitoring import REQUESTS
from wayfix.server.refusals import Refusal, Unauthorised, status_of
from wayfix.server.service.access import Grant, Right
from wayfix.server.service.messages import Scan, SurveyScan, checked, from_json
from wayfix.server.service.service import Service

LABEL_FIELDS = ("x", "y", "floor", "building", "room")
EXTRAS = ("confidence", "latitude", "longitude", "note")
_SCAN, _SURVEY_SCAN = TypeAdapter(Scan), TypeAdapter(SurveyScan)


class _Adapter(asyncio.DatagramProtocol):
    def __init__(self, service: Service) -> None:
        self._service = service
        self.under_way: set[asyncio.Task[None]] = set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        task = asyncio.create_task(self._serve(data, addr))
        self.under_way.add(task)
        task.add_done_callback(self.under_way.discard)

    async def _serve(self, data: bytes, sender: tuple[Any, ...]) -> None:
        try:
            message = from_json(data)
            if not (isinstance(message, dict) and isinstance(message.get("token"), str)):
                raise Unauthorised
            grant = await self._service.grant(message["token"])
        except InputError as error:  # The sender's address may be a victim's, so say nothing.
            REQUESTS.labels("udp", status_of(error)).inc()
            return
        try:
            reply, status = await self._answer(grant, message), 200
        except InputError as error:
            reply = {"error": str(error), "status": (status := status_of(error))}
        REQUESTS.labels("udp", status).inc()
        if packed := _packed(message.get("id"), reply, len(data)):
            self._transport.sendto(packed, sender)

    async def _answer(self, grant: Grant, message: dict[str, Any]) -> dict[str, Any]:
        service, site = self._service, message.get("site", grant.site)
        if not isinstance(site, str):
            raise Refusal("site: Should be a name.")
        if any(message.get(name) is not None for name in LABEL_FIELDS):
            caller = await service.enter(grant, site, Right.SURVEY)
            await service.surveying.add(caller, [checked(_SURVEY_SCAN, message)])
            return {"stored": True}
        caller = await service.enter(grant, site, Right.LOCATE)
        return (await service.locating.locate(caller, [checked(_SCAN, message)]))[0]


def _packed(given_id: object, reply: dict[str, Any], max_bytes: int) -> bytes | None:
    """The fullest form of the reply that fits, so that nobody can use us as an amplifier."""
    is_plain = isinstance(given_id, str | int | float)
    about = {"id": given_id} if is_plain else {}
    without_extras = {name: value for name, value in reply.items() if name not in EXTRAS}
    for form in (reply, without_extras, {k: v for k, v in without_extras.items() if v is not None}):
        packed = to_json(about | form)
        if len(packed) <= max_bytes:
            return packed
    error = reply.get("error", "Pad with spaces to get the fix.")
    short = about | {"status": reply.get("status", 413)}
    room = max(max_bytes - len(to_json(short)) - 16, 0)
    packed = to_json(short | {"error": error[:room]})
    return packed if len(packed) <= max_bytes else None


@asynccontextmanager
async def listening(service: Service, bound: socket.socket) -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()
    transport, adapter = await loop.create_datagram_endpoint(lambda: _Adapter(service), sock=bound)
    try:
        yield
    finally:
        if adapter.under_way:
            await asyncio.wait(adapter.under_way, timeout=2)
        transport.close()
