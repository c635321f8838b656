"""The live stream. It follows the history, so it sees every process's fixes, in one order."""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

from sqlalchemy import Connection, select

from wayfix.server.refusals import NotFound, Unavailable
from wayfix.server.service.access import Caller
from wayfix.server.service.devices import last_sightings
from wayfix.server.service.fleeting import Fleeting
from wayfix.server.settings import MAX_STREAMS
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow, name_key
from wayfix.server.storage.tables import history, sites

TICK_S, STREAMS_PER_TICK = 0.2, 1000  # More get longer ticks, or waking them would fill a core.
MAX_BEHIND = 20_000  # A follower further behind than this starts afresh.


@dataclass
class News:
    """History rows, with `device_key`, `received_s`, `sighting` and `wifi`, up to `sequence`."""

    sequence: int
    erasures: int
    rows: list[AnyRow]

    @cached_property
    def _by_device(self) -> dict[str, list[AnyRow]]:
        found: dict[str, list[AnyRow]] = {}
        for row in self.rows:
            found.setdefault(row.device_key, []).append(row)
        return found

    def of(self, device: str | None) -> list[AnyRow]:
        return self._by_device.get(name_key(device), []) if device else self.rows


class Update(NamedTuple):
    """New history rows or, at the start and after an erasure, every device's last sighting."""

    rows: list[AnyRow]
    everyone: list[str] | None = None


class Live:
    """Followers wake together and share one query, and a slow one holds up nobody."""

    def __init__(self, database: Database) -> None:
        self._news = Fleeting[tuple[int, int | None], News](
            TICK_S / 2, lambda key: database.ask(lambda connection: news(connection, *key))
        )
        self._n_streams, self.is_closing = 0, False

    async def follow(
        self, caller: Caller, still_allowed: Callable[[], Awaitable[object]], device: str | None
    ) -> AsyncGenerator[Update, None]:
        """An update at each tick, even an empty one, until the server stops or a refusal."""
        updates = self._updates(caller, still_allowed, caller.grant.speaking_for(device))
        await anext(updates)  # It takes its place now, or a crowd would all see the last one free.
        return updates

    async def _updates(
        self, caller: Caller, still_allowed: Callable[[], Awaitable[object]], device: str | None
    ) -> AsyncGenerator[Update, None]:
        if self._n_streams >= MAX_STREAMS:
            raise Unavailable(f"This process has its limit of {MAX_STREAMS:,} live streams.")
        self._n_streams += 1
        try:
            last = None
            yield Update([])
            while not self.is_closing:
                await still_allowed()
                now = await self._news.get((caller.site.id, last.sequence if last else None))
                is_whole = last and 0 <= now.sequence - last.sequence < MAX_BEHIND
                if last and is_whole:
                    yield Update(now.of(device))
                if not (last and is_whole and now.erasures == last.erasures):
                    yield Update([], await last_sightings(caller, device))
                last = now
                tick_s = TICK_S * ceil(self._n_streams / STREAMS_PER_TICK)
                await asyncio.sleep(tick_s - time.monotonic() % tick_s + 0.002)
        finally:
            self._n_streams -= 1


def news(connection: Connection, site_id: int, after: int | None) -> News:
    """At most `MAX_BEHIND` rows; none if `after` is None."""
    counters = select(sites.c.sequence, sites.c.erasures).where(sites.c.id == site_id)
    if (site := connection.execute(counters).first()) is None:
        raise NotFound("That site has been deleted.")
    if after is None or after >= site.sequence:
        return News(site.sequence, site.erasures, [])
    sequence = min(site.sequence, after + MAX_BEHIND)
    query = select(*history.c["device_key", "received_s", "sighting", "wifi"]).where(
        history.c.site_id == site_id,
        history.c.sequence.between(after + 1, sequence),
        ~history.c.is_late,
    )
    return News(
        sequence, site.erasures, list(connection.execute(query.order_by(history.c.sequence)))
    )
