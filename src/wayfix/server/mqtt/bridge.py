"""Being the broker's client: one process at a time, again and again, until the server stops."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from anyio import ClosedResourceError

from wayfix.server.monitoring import log, record
from wayfix.server.mqtt.broker import Broker
from wayfix.server.mqtt.entities import Entities
from wayfix.server.mqtt.fixes import Fixes
from wayfix.server.mqtt.lease import Lease
from wayfix.server.mqtt.link import Link
from wayfix.server.mqtt.scans import Scans
from wayfix.server.mqtt.topics import Topics
from wayfix.server.refusals import Unavailable
from wayfix.server.service.service import Service
from wayfix.server.settings import Settings

LEAST_PAUSE_S, MOST_PAUSE_S = 0.5, 8.0  # Between attempts.
GRACE_S = 3.0


def configured(settings: Settings) -> tuple[Broker, Topics]:
    broker = Broker.at(settings.mqtt_url or "", settings.mqtt_ca)
    return broker, Topics(settings.mqtt_prefix, settings.mqtt_discovery)


@asynccontextmanager
async def bridging(service: Service) -> AsyncIterator[None]:
    bridge = _Bridge(service)
    task = asyncio.create_task(bridge.run())
    try:
        yield
    finally:
        bridge.stopping.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(task, GRACE_S)


class _Bridge:
    def __init__(self, service: Service) -> None:
        self._service, self._lease = service, Lease(service.database)
        self._broker, self._topics = configured(service.settings)
        self._pause_s, self._last_cause = LEAST_PAUSE_S, ""
        self.stopping = asyncio.Event()

    async def run(self) -> None:
        while not self.stopping.is_set():
            try:
                await self._lead()
            except* (OSError, Unavailable, ClosedResourceError) as errors:
                self._failed(errors)
            except* Exception:
                log.exception("mqtt failed")
                self._pause_s = MOST_PAUSE_S
            await self._rest(self._pause_s)

    async def _lead(self) -> None:
        if not await self._lease.take():
            self._pause_s = LEAST_PAUSE_S
            return
        link = Link(self._broker, self._topics)
        try:
            async with asyncio.TaskGroup() as group:
                keeping = group.create_task(self._lease.keep())
                await link.open()
                running = group.create_task(link.run())
                await self._serve(link)
                keeping.cancel()
                running.cancel()
        finally:
            with suppress(Unavailable):  # Another machine may be able to reach the broker.
                await self._lease.release()

    async def _serve(self, link: Link) -> None:
        database, topics = self._service.database, self._topics
        await link.accepted()
        scans = Scans(self._service, link, topics)
        entities = Entities(database, link, topics, self._service.settings.mqtt_away_s)
        fixes = Fixes(database, link, topics, self._lease, entities)
        await fixes.catch_up()
        await link.say(b"online")  # Only now, so that no stale room shows as available.
        record("mqtt connected", host=self._broker.host, port=self._broker.port)
        self._pause_s, self._last_cause = LEAST_PAUSE_S, ""
        while not self.stopping.is_set():
            await self._rest(fixes.pause_s)
            await fixes.catch_up()
        await scans.finish()
        await fixes.catch_up()

    def _failed(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if (cause := str(error) or "The connection broke.") != self._last_cause:
            record("mqtt is down", logging.WARNING, cause=cause)
        self._pause_s, self._last_cause = min(1.5 * self._pause_s, MOST_PAUSE_S), cause

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopping.wait(), seconds)
