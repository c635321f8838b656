"""Keeping Home Assistant's entities in step with the devices."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import orjson
from paho.mqtt.client import MQTTMessage
from sqlalchemy import select

from wayfix.server.mqtt import discovery
from wayfix.server.mqtt.link import Link, Message
from wayfix.server.mqtt.retained import Retained
from wayfix.server.mqtt.topics import Topics, entity_id
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import devices

SWEEP_S = 1.0
REPEAT_S = 0.4 * discovery.EXPIRE_S
REMEMBER_S = 7 * 24 * 3600  # For a Home Assistant that was away when an entity was removed.


@dataclass(slots=True)
class _Entity:
    """`shown` is the state that the broker has, if it has one and the config."""

    site: AnyRow
    device: str
    state: bytes
    received_s: float
    shown: bytes | None = None
    shown_s: float = 0


class Entities:
    def __init__(self, database: Database, link: Link, topics: Topics, away_s: float) -> None:
        self._database, self._link, self._topics, self._away_s = database, link, topics, away_s
        self._retained = Retained(database, link)
        self._entities: dict[str, _Entity] = {}
        self._erasures: dict[int, int] = {}  # By site id, when its devices were read.
        self._touched: set[str] = set()
        self._is_new, self._is_born, self._has_lost = True, False, False
        self._sweep_at_s = 0.0
        self._retained.look_for(topics.room("+"))
        if topics.discovery:
            self._retained.look_for(topics.config("+"))
            link.subscribe(topics.birth, self._on_birth)

    async def follow(self, sites: list[AnyRow]) -> None:
        """Read the devices of a site that is new or has lost some, and drop a deleted site's."""
        erasures = {site.id: site.erasures for site in sites}
        if erasures == self._erasures or not self._topics.discovery:
            return
        stale = {site_id for site_id, _ in erasures.items() ^ self._erasures.items()}
        gone = {key for key, entity in self._entities.items() if entity.site.id in stale}
        for site in (site for site in sites if site.id in stale):
            gone -= await self.read(site)
        for key in gone:
            del self._entities[key]
        self._touched -= gone
        self._erasures, self._has_lost = erasures, self._has_lost or bool(gone)

    async def read(self, site: AnyRow) -> set[str]:
        """`see` the last sighting of each of its devices."""
        query = select(*devices.c["device_key", "received_s", "sighting"])
        query = query.where(devices.c.site_id == site.id)
        return self.see(site, await self._database.ask(lambda c: c.execute(query).all()))

    def see(self, site: AnyRow, rows: Iterable[AnyRow]) -> set[str]:
        """Take in sightings, oldest first. The ids of their entities."""
        latest = {row.device_key: row for row in rows} if self._topics.discovery else {}
        by_id = {entity_id(site.key, device_key): row for device_key, row in latest.items()}
        for key, row in by_id.items():
            sighting = orjson.loads(row.sighting)
            entity = self._entities.setdefault(key, _Entity(site, sighting["device"], b"", 0))
            if row.received_s >= entity.received_s or entity.site.id != site.id:
                entity.site, entity.state, entity.received_s = (
                    site,
                    discovery.state(sighting),
                    row.received_s,
                )
        self._touched.update(by_id)
        return set(by_id)

    async def show(self) -> None:
        """Bring the broker up to date."""
        keys: Iterable[str] = self._touched
        now_s, self._touched, is_birth = time.time(), set(), False
        if time.monotonic() >= self._sweep_at_s:
            keys, self._sweep_at_s = self._entities, time.monotonic() + SWEEP_S
            is_birth, self._is_born = self._is_born, False
            if is_birth or self._is_new:
                await self._start_afresh(is_birth)
        await self._retained.put([news for key in keys for news in self._changes(key, now_s)])
        if self._has_lost or self._retained.has_doubts:
            self._has_lost, kinds = False, (self._topics.config, self._topics.room)
            await self._retained.keep_only({of(key) for key in self._entities for of in kinds})
            await self._retained.forget_cleared_before(now_s - (0 if is_birth else REMEMBER_S))

    async def _start_afresh(self, is_birth: bool) -> None:
        self._is_new, cleared = False, await self._retained.recall()
        for entity in self._entities.values():
            entity.shown = None
        if is_birth:
            keys = {topic.split("/")[-2] for topic in cleared if topic.endswith("/config")}
            gone = keys - self._entities.keys()
            await self._link.publish([discovery.ghost(self._topics, key) for key in gone])

    def _changes(self, key: str, now_s: float) -> list[Message]:
        entity = self._entities[key]
        state = discovery.AWAY if now_s > entity.received_s + self._away_s else entity.state
        if state == entity.shown and now_s < entity.shown_s + REPEAT_S:
            return []
        news = [(self._topics.room(key), state)]
        if not entity.shown:
            news.append(discovery.config(self._topics, key, entity.device, entity.site.name))
        entity.shown, entity.shown_s = state, now_s
        return news

    def _on_birth(self, message: MQTTMessage) -> None:
        self._is_born |= message.payload == b"online" and not message.retain
