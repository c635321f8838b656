"""What the broker retains for us. It is listed in the database first, so none is left behind."""

import time
from collections.abc import Sequence, Set

from paho.mqtt.client import MQTTMessage
from sqlalchemy import select

from wayfix.server.mqtt.link import Link, Message
from wayfix.server.storage.database import Database, insert_rows
from wayfix.server.storage.tables import mqtt_retained


class Retained:
    def __init__(self, database: Database, link: Link) -> None:
        self._database, self._link = database, link
        self._listed: set[str] = set()
        self._doubtful: set[str] = set()

    def look_for(self, pattern: str) -> None:
        """A broker that starts from an old file brings back what was cleared."""

        def found(message: MQTTMessage) -> None:
            if message.retain:
                self._doubtful.add(message.topic)

        self._link.subscribe(pattern, found)

    async def recall(self) -> set[str]:
        """What was cleared lately. The next `keep_only` clears it again."""
        rows = await self._database.ask(lambda c: c.execute(select(mqtt_retained)).all())
        self._listed = {row.topic for row in rows if row.cleared_s is None}
        self._doubtful |= {row.topic for row in rows}
        return {row.topic for row in rows} - self._listed

    async def forget_cleared_before(self, time_s: float) -> None:
        old = mqtt_retained.delete().where(mqtt_retained.c.cleared_s < time_s)
        await self._database.change(lambda connection: connection.execute(old))

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubtful)

    async def put(self, messages: Sequence[Message]) -> None:
        if new := [(topic, None) for topic, _ in messages if topic not in self._listed]:
            await self._database.change(lambda c: insert_rows(c, mqtt_retained, new, replace=True))
            self._listed.update(topic for topic, _ in new)
        await self._link.publish(messages, retain=True)

    async def keep_only(self, wanted: Set[str]) -> None:
        gone, strays, self._doubtful = self._listed - wanted, self._doubtful - wanted, set()
        # An entity goes before its state does, or Home Assistant would try to read an empty one.
        topics = sorted(gone | strays, key=lambda topic: not topic.endswith("/config"))
        await self._link.publish([(topic, b"") for topic in topics], retain=True)
        rows = [(topic, time.time()) for topic in gone]
        await self._database.change(lambda c: insert_rows(c, mqtt_retained, rows, replace=True))
        self._listed -= gone
