"""Which process is the broker's client, and how far the fixes have been published."""

import asyncio
import time
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from wayfix.server.refusals import Unavailable
from wayfix.server.storage.database import Database, upsert
from wayfix.server.storage.tables import mqtt_lease, new_id

LEASE_S, RENEW_S = 6.0, 1.5


class Lease:
    """`published` holds a history `sequence` by site id."""

    def __init__(self, database: Database) -> None:
        self._database, self._holder = database, new_id()
        self.published: dict[int, int] = {}

    async def take(self) -> bool:
        is_held = (mqtt_lease.c.until_s > time.time()) & (mqtt_lease.c.holder != self._holder)
        if await self._database.ask(lambda c: c.scalar(select(mqtt_lease.c.id).where(is_held))):
            return False

        def work(connection: Connection) -> Any:
            ours = {"holder": self._holder, "until_s": time.time() + LEASE_S}
            new = upsert(connection, mqtt_lease).values(id=1, **ours)
            taken = new.on_conflict_do_update(index_elements=["id"], set_=ours, where=~is_held)
            return connection.scalar(taken.returning(mqtt_lease.c.published))

        published = await asyncio.to_thread(self._database.write, work, synced=False)
        self.published = {int(site_id): at for site_id, at in (published or {}).items()}
        return published is not None

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(RENEW_S)
            await self._update(until_s=time.time() + LEASE_S)

    async def note(self, published: dict[int, int]) -> None:
        if published != self.published:
            await self._update(published={str(site_id): at for site_id, at in published.items()})
            self.published = published

    async def release(self) -> None:
        await self._update(until_s=0)

    async def _update(self, **values: object) -> None:
        update = mqtt_lease.update().where(mqtt_lease.c.holder == self._holder).values(values)
        write = partial(self._database.write, synced=False)
        if not await asyncio.to_thread(write, lambda c: c.execute(update).rowcount):
            raise Unavailable("Another process has taken over.")
