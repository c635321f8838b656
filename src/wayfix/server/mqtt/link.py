"""One connection to the broker. It is never reopened: a new one starts from the database.

The event loop drives paho, since paho's own thread uses select(), which fails in a process that
has more than 1,024 sockets open.
"""

import asyncio
import socket
import ssl
from collections.abc import Callable, Sequence
from typing import Any, cast

import anyio
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from wayfix.core.arrays import blocks
from wayfix.server.mqtt.broker import Broker
from wayfix.server.mqtt.topics import Topics

KEEP_ALIVE_S = 15
AT_ONCE = 250  # Messages read or published before others get their turn.
MAX_UNSENT_BYTES = 16 << 20  # Of replies.

Message = tuple[str, bytes]


class Link:
    """Its methods raise `OSError` when the broker is lost, or says no."""

    def __init__(self, broker: Broker, topics: Topics) -> None:
        self._broker, self._status = broker, topics.status
        self._has_output, self._progress = asyncio.Event(), asyncio.Event()
        self._failure: str | None = None
        self._has_said_offline = False
        self._n_packets = self._unsent_bytes = 0
        # All processes use one id. So the broker drops a leader that hangs, and sends its will,
        # before the next one says "online".
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, f"{topics.prefix}-server", reconnect_on_failure=False
        )
        client.username_pw_set(broker.user, cast(str, broker.password))  # It takes bytes too.
        client.will_set(topics.status, "offline", qos=1, retain=True)
        client.max_inflight_messages = AT_ONCE
        if broker.tls:
            client.tls_set_context(broker.tls)
        client.on_connect = lambda _, __, ___, reason, ____: self._on_answer([reason])
        client.on_subscribe = lambda _, __, ___, reasons, ____: self._on_answer(reasons)
        client.on_publish = lambda *_: self._on_answer([])

    async def open(self) -> None:
        client = self._client
        await asyncio.to_thread(client.connect, self._broker.host, self._broker.port, KEEP_ALIVE_S)
        self._socket = cast(socket.socket, client.socket())
        if not self._socket:
            raise ConnectionError("The broker closed the connection.")
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.on_socket_register_write = lambda *_: self._has_output.set()
        client.on_socket_close = lambda *_: anyio.notify_closing(self._socket)
        self._has_output.set()

    async def run(self) -> None:
        """Move the bytes. When this ends the socket is closed, and the broker sends the will."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._read())
                group.create_task(self._write())
                while True:
                    await asyncio.sleep(1)
                    self._check(self._client.loop_misc())
        finally:
            self._client.on_socket_close = None
            if self._has_said_offline:  # So it needs no will.
                self._client.disconnect()
                self._client.loop_write()
            self._socket.close()

    async def accepted(self) -> None:
        await self._until(self._client.is_connected)

    def subscribe(self, pattern: str, handle: Callable[[MQTTMessage], None], qos: int = 0) -> None:
        def on_message(client: Client, userdata: Any, message: MQTTMessage) -> None:
            self._n_packets += 1
            handle(message)

        self._client.message_callback_add(pattern, on_message)
        self._client.subscribe(pattern, qos)

    def unsubscribe(self, pattern: str) -> None:
        self._client.unsubscribe(pattern)

    def offer(self, topic: str, payload: bytes) -> None:
        """Publish at most once, and not at all if the broker is far behind."""
        if self._unsent_bytes < MAX_UNSENT_BYTES:
            self._unsent_bytes += len(topic) + len(payload)
            self._client.publish(topic, payload)

    async def publish(self, messages: Sequence[Message], *, retain: bool = False) -> None:
        """Return once the broker has acknowledged them, which it does in their order."""
        for rows in blocks(len(messages), AT_ONCE):
            sent = [self._client.publish(*message, 1, retain) for message in messages[rows]]
            self._check(max(each.rc for each in sent))
            await self._until(sent[-1].is_published)

    async def say(self, status: bytes) -> None:
        await self.publish([(self._status, status)], retain=True)
        self._has_said_offline = status == b"offline"

    async def _read(self) -> None:
        while True:
            if isinstance(self._socket, ssl.SSLSocket) and self._socket.pending():
                await asyncio.sleep(0)
            else:
                await anyio.wait_readable(self._socket)
            for _ in range(AT_ONCE):
                n_before = self._n_packets
                self._check(self._client.loop_read())
                if self._n_packets == n_before:
                    break

    async def _write(self) -> None:
        while await self._has_output.wait():
            self._has_output.clear()
            self._check(self._client.loop_write())
            while self._client.want_write():
                await anyio.wait_writable(self._socket)
                self._check(self._client.loop_write())
            self._unsent_bytes = 0

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._progress.clear()
            await self._progress.wait()

    def _on_answer(self, reasons: list[ReasonCode]) -> None:
        self._n_packets += 1
        self._progress.set()
        for reason in reasons:
            if reason.is_failure:
                what = "a subscription" if self._client.is_connected() else "the connection"
                self._failure = f"The broker refused {what}: {reason}."

    def _check(self, error_code: int) -> None:
        if self._failure or error_code or not self._client.socket():
            raise ConnectionError(self._failure or "The broker hung up, or fell silent.")
