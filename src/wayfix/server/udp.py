"""The UDP adapter: a JSON scan in a datagram, and a reply that is never longer."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from pydantic_core import to_json

from wayfix.core.errors import InputError
from wayfix.server import envelopes
from wayfix.server.monitoring import REQUESTS
from wayfix.server.refusals import status_of
from wayfix.server.service.service import Service

EXTRAS = ("confidence", "latitude", "longitude", "note")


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
            message = envelopes.opened(data)
            grant = await envelopes.grant_of(self._service, message)
        except InputError as error:  # The sender's address may be a victim's, so say nothing.
            REQUESTS.labels("udp", status_of(error)).inc()
            return
        try:
            reply, status = await envelopes.answer(self._service, grant, message), 200
        except InputError as error:
            reply = {"error": str(error), "status": (status := status_of(error))}
        REQUESTS.labels("udp", status).inc()
        if packed := _packed(message.get("id"), reply, len(data)):
            self._transport.sendto(packed, sender)


def _packed(given_id: object, reply: dict[str, Any], max_bytes: int) -> bytes | None:
    """The fullest form of the reply that fits, so that nobody can use us as an amplifier."""
    about = envelopes.echoed(given_id)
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
