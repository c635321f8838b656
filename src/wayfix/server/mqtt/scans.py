"""Scans from the broker, and the replies to them."""

import asyncio
import logging
from typing import Any

from paho.mqtt.client import MQTTMessage
from pydantic_core import to_json

from wayfix.core.errors import InputError
from wayfix.server import envelopes
from wayfix.server.monitoring import REQUESTS, record
from wayfix.server.mqtt.link import Link
from wayfix.server.mqtt.topics import Topics
from wayfix.server.refusals import TooLarge, Unavailable, status_of
from wayfix.server.service.access import Role
from wayfix.server.service.service import Service
from wayfix.server.settings import MAX_WAITING_BYTES, MAX_WAITING_SCANS

MAX_SCAN_BYTES = 1 << 20
MAX_TOPIC_LENGTH = 1000


class Scans:
    def __init__(self, service: Service, link: Link, topics: Topics) -> None:
        self._service, self._link, self._topics = service, link, topics
        self._under_way: set[asyncio.Task[None]] = set()
        self._waiting_bytes = 0
        self._warnings: set[tuple[object, ...]] = set()
        link.subscribe(topics.scans, self._take, qos=1)

    async def finish(self) -> None:
        self._link.unsubscribe(self._topics.scans)
        await self._link.say(b"offline")  # Once that is acknowledged, no more scans are coming.
        if self._under_way:
            await asyncio.wait(self._under_way)

    def _take(self, message: MQTTMessage) -> None:
        topic, data = message.topic, bytes(message.payload)
        if message.retain:  # The broker sets this only on what it kept from before we subscribed.
            self._warn("mqtt scan ignored: it was retained, and so was its token")
        elif not data:  # Somebody is clearing such a scan.
            pass
        elif len(topic) > MAX_TOPIC_LENGTH:
            REQUESTS.labels("mqtt", TooLarge.status).inc()
        elif len(data) > MAX_SCAN_BYTES:
            self._reply(topic, None, TooLarge(f"A scan may have {MAX_SCAN_BYTES:,} bytes."))
        elif len(self._under_way) >= MAX_WAITING_SCANS or self._waiting_bytes > MAX_WAITING_BYTES:
            self._reply(topic, _id_in(data), Unavailable("The server is overloaded. Try again."))
        else:
            self._waiting_bytes += len(data)
            self._under_way.add(task := asyncio.create_task(self._serve(topic, data)))
            task.add_done_callback(self._under_way.discard)

    async def _serve(self, topic: str, data: bytes) -> None:
        message = {}
        try:
            message = envelopes.opened(data)
            grant = await envelopes.grant_of(self._service, message)
            if grant.role is Role.ADMIN:
                self._warn(
                    "mqtt scan held an admin's token, which others may read", token_id=grant.id
                )
            answer = await envelopes.answer(self._service, grant, message)
            self._reply(topic, message.get("id"), answer)
        except InputError as error:
            self._reply(topic, message.get("id"), error)
        finally:
            self._waiting_bytes -= len(data)

    def _reply(self, topic: str, given_id: object, answer: dict[str, Any] | InputError) -> None:
        if isinstance(answer, InputError):
            answer = {"error": str(answer), "status": status_of(answer)}
        REQUESTS.labels("mqtt", answer.get("status", 200)).inc()
        self._link.offer(self._topics.reply(topic), to_json(envelopes.echoed(given_id) | answer))

    def _warn(self, event: str, **fields: object) -> None:
        if (warning := (event, *fields.values())) not in self._warnings:
            self._warnings.add(warning)
            record(event, logging.WARNING, **fields)


def _id_in(data: bytes) -> object:
    """So that the sender knows which scan to send again."""
    try:
        return envelopes.opened(data).get("id")
    except InputError:
        return None
