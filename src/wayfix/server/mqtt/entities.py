"""Each device's room as a sensor in Home Assistant, by MQTT discovery."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import orjson
from paho.mqtt.client import MQTTMessage
from sqlalchemy import select

from wayfix.server.mqtt.link import Link, Message
from wayfix.server.mqtt.retained import Retained
from wayfix.server.mqtt.topics import Topics, entity_id
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import devices

SWEEP_S = 1.0
# A broker that crashes sends no will, so a state also expires unless it is repeated.
REPEAT_S, EXPIRE_S = 120, 300
MAX_STATE_LENGTH = 255  # Home Assistant's.
AWAY = orjson.dumps({"room": "not_home", "floor": None, "building": None})
_ORIGIN = {"name": "wayfix", "sw_version": version("wayfix")}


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
        self._database, self._topics, self._away_s = database, topics, away_s
        self._retained = Retained(database, link)
        self._entities: dict[str, _Entity] = {}
        self._erasures: dict[int, int] = {}  # By site id, when its devices were read.
        self._touched: set[str] = set()
        self._is_restating, self._has_lost, self._sweep_at_s = True, False, 0.0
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
                    _state(sighting),
                    row.received_s,
                )
        self._touched.update(by_id)
        return set(by_id)

    async def show(self) -> None:
        """Bring the broker up to date."""
        keys: Iterable[str] = self._touched
        now_s, self._touched = time.time(), set()
        if time.monotonic() >= self._sweep_at_s:
            keys, self._sweep_at_s = self._entities, time.monotonic() + SWEEP_S
            if self._is_restating:
                self._is_restating = False
                await self._retained.recall()
                for entity in self._entities.values():
                    entity.shown = None
        await self._retained.put([news for key in keys for news in self._changes(key, now_s)])
        if self._has_lost or self._retained.has_doubts:
            self._has_lost, kinds = False, (self._topics.config, self._topics.room)
            await self._retained.keep_only({of(key) for key in self._entities for of in kinds})

    def _changes(self, key: str, now_s: float) -> list[Message]:
        entity = self._entities[key]
        state = AWAY if now_s > entity.received_s + self._away_s else entity.state
        if state == entity.shown and now_s < entity.shown_s + REPEAT_S:
            return []
        config = [] if entity.shown else [(self._topics.config(key), self._config(key, entity))]
        entity.shown, entity.shown_s = state, now_s
        return [(self._topics.room(key), state), *config]

    def _config(self, key: str, entity: _Entity) -> bytes:
        """The one template is a constant: names reach Home Assistant only as data."""
        unique_id, topic = f"{self._topics.prefix}_{key}", self._topics.room(key)
        device = {"name": entity.device, "manufacturer": "wayfix", "model": entity.site.name}
        return orjson.dumps(
            {
                "name": "Room",
                "unique_id": unique_id,
                "icon": "mdi:floor-plan",
                "state_topic": topic,
                "value_template": "{{ value_json.room }}",
                "json_attributes_topic": topic,
                "availability_topic": self._topics.status,
                "expire_after": EXPIRE_S,
                "device": {"identifiers": [unique_id], **device},
                "origin": _ORIGIN,
            }
        )

    def _on_birth(self, message: MQTTMessage) -> None:
        self._is_restating |= message.payload == b"online" and not message.retain


def _state(sighting: dict[str, Any]) -> bytes:
    """No x and y, whose every change Home Assistant would record. Null shows as unknown."""
    room = sighting["room"] and sighting["room"][:MAX_STATE_LENGTH]
    return orjson.dumps(
        {"room": room, "floor": sighting["floor"], "building": sighting["building"]}
    )
