"""Publishing fixes. The history is their only queue, and holds those of every process."""

import logging
import time
from contextlib import suppress

from sqlalchemy import select

from wayfix.server.monitoring import record
from wayfix.server.mqtt.entities import Entities
from wayfix.server.mqtt.lease import Lease
from wayfix.server.mqtt.link import Link
from wayfix.server.mqtt.topics import Topics
from wayfix.server.refusals import NotFound
from wayfix.server.service.live import MAX_BEHIND, news
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import sites

LEAST_PAUSE_S, PAUSE_PER_SITE_S = 0.05, 0.00025
MAX_AGE_S = 300  # An older fix is no longer news.
_SITES = select(*sites.c["id", "key", "name", "sequence", "erasures"])


class Fixes:
    def __init__(
        self, database: Database, link: Link, topics: Topics, lease: Lease, entities: Entities
    ) -> None:
        self._database, self._link, self._topics = database, link, topics
        self._lease, self._entities = lease, entities

    @property
    def pause_s(self) -> float:
        """Between looks at the history, each of which reads every site's row."""
        return max(LEAST_PAUSE_S, PAUSE_PER_SITE_S * len(self._lease.published))

    async def catch_up(self) -> None:
        found = await self._database.ask(lambda connection: list(connection.execute(_SITES)))
        await self._entities.follow(found)
        published = {site.id: self._lease.published.get(site.id, 0) for site in found}
        for site in found:
            if site.sequence > published[site.id]:
                with suppress(NotFound):  # Deleted just now.
                    published[site.id] = await self._publish(site, published[site.id])
        await self._lease.note(published)
        await self._entities.show()

    async def _publish(self, site: AnyRow, after: int) -> int:
        if (n_skipped := site.sequence - after - MAX_BEHIND) > 0:
            record("mqtt fixes skipped", logging.WARNING, site=site.name, fixes=n_skipped)
            after += n_skipped
            await self._entities.read(site)
        new = await self._database.ask(lambda connection: news(connection, site.id, after))
        self._entities.see(site, new.rows)
        since_s = time.time() - MAX_AGE_S
        await self._link.publish(
            [
                (self._topics.fix(site.key, row.device_key), row.sighting.encode())
                for row in new.rows
                if row.received_s > since_s
            ]
        )
        return new.sequence
