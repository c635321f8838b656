"""The topics. A name is escaped or hashed, so that it stays within its own level."""

import hashlib
import re
from dataclasses import dataclass
from urllib.parse import quote

import orjson

from wayfix.core.errors import InputError

_LEVEL = r"[A-Za-z0-9_-]{1,64}"  # All that Home Assistant takes in a node's id.


@dataclass(frozen=True)
class Topics:
    """`discovery` is Home Assistant's prefix, or empty for no entities."""

    prefix: str
    discovery: str

    def __post_init__(self) -> None:
        if not re.fullmatch(_LEVEL, self.prefix):
            raise InputError("--mqtt-prefix takes up to 64 ASCII letters, digits, '-' and '_'.")
        if not re.fullmatch(f"({_LEVEL}(/{_LEVEL})*)?", self.discovery):
            raise InputError("--mqtt-discovery takes ASCII letters, digits, '-', '_' and '/'.")
        if self.discovery.partition("/")[0] == self.prefix:
            raise InputError("--mqtt-prefix and --mqtt-discovery must differ.")

    @property
    def status(self) -> str:
        return f"{self.prefix}/status"

    @property
    def scans(self) -> str:
        return f"{self.prefix}/scan/#"

    @property
    def birth(self) -> str:
        return f"{self.discovery}/status"

    def reply(self, scan_topic: str) -> str:
        return scan_topic.replace("/scan", "/reply", 1)

    def fix(self, site_key: str, device_key: str) -> str:
        return f"{self.prefix}/fix/{quote(site_key, safe='')}/{quote(device_key, safe='')}"

    def room(self, entity_id: str) -> str:
        return f"{self.prefix}/room/{entity_id}"

    def config(self, entity_id: str) -> str:
        return f"{self.discovery}/sensor/{self.prefix}/{entity_id}/config"


def entity_id(site_key: str, device_key: str) -> str:
    return hashlib.sha256(orjson.dumps([site_key, device_key])).hexdigest()[:32]
