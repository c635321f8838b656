"""A room sensor in the words of Home Assistant's MQTT discovery."""

from importlib.metadata import version
from typing import Any

import orjson

from wayfix.server.mqtt.link import Message
from wayfix.server.mqtt.topics import Topics

EXPIRE_S = 300  # A broker that crashes sends no will, so a state expires unless it is repeated.
MAX_STATE_LENGTH = 255  # Home Assistant's.
AWAY = orjson.dumps({"room": "not_home", "floor": None, "building": None})
_ORIGIN = {"name": "wayfix", "sw_version": version("wayfix")}


def state(sighting: dict[str, Any]) -> bytes:
    """No x and y, whose every change Home Assistant would record. Null shows as unknown."""
    place = {name: sighting[name] for name in ("floor", "building")}
    return orjson.dumps({"room": sighting["room"] and sighting["room"][:MAX_STATE_LENGTH], **place})


def config(topics: Topics, entity_id: str, device: str, site: str) -> Message:
    about = {"name": device, "manufacturer": "wayfix", "model": site}
    return _sensor(topics, entity_id, about, topics.status)


def ghost(topics: Topics, entity_id: str) -> Message:
    """A removed entity, nameless and never available, to be removed again at once.

    Home Assistant keeps its entities over a restart, but removes only one that it has discovered
    since.
    """
    return _sensor(topics, entity_id, {}, topics.room(entity_id))


def _sensor(topics: Topics, entity_id: str, device: dict[str, str], availability: str) -> Message:
    """The one template is a constant: names reach Home Assistant only as data."""
    unique_id = f"{topics.prefix}_{entity_id}"
    sensor = {
        "name": "Room",
        "unique_id": unique_id,
        "icon": "mdi:floor-plan",
        "state_topic": topics.room(entity_id),
        "value_template": "{{ value_json.room }}",
        "json_attributes_topic": topics.room(entity_id),
        "availability_topic": availability,
        "expire_after": EXPIRE_S,
        "device": {"identifiers": [unique_id], **device},
        "origin": _ORIGIN,
    }
    return topics.config(entity_id), orjson.dumps(sensor)
