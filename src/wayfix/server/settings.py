"""What an operator may set, and the limits that nobody should meet."""

from dataclasses import dataclass, field
from pathlib import Path

MAX_JSON_BYTES = 32 << 20  # Each body limit also holds after gunzip.
MAX_JSON_NESTS = 500_000  # Objects and lists, which take 50 times their bytes in memory.
MAX_PLAN_BYTES = 32 << 20
MAX_FILE_BYTES = 256 << 20  # A survey table or a model.
MAX_FILE_LINES = 5_000_000  # A long table has one per reading.
MAX_READINGS = 2000  # In one scan.
MAX_LOCATED_AT_ONCE = 10_000
MAX_SURVEYED_AT_ONCE = 100_000
MAX_NAME_LENGTH = 200
MAX_FLOORS = 10_000
MAX_ZONES = 5000  # On one floor.
MAX_CORNERS = 1000
MAX_WAITING_SCANS = 20_000  # For one site, in one process.
MAX_WAITING_BYTES = 64 << 20  # Of scans from an MQTT broker.
MAX_STREAMS = 10_000  # In one process.


@dataclass(frozen=True)
class Settings:
    """`database` is an SQLAlchemy URL. Rates are requests a second, per token and process."""

    database: str
    host: str = "127.0.0.1"
    port: int = 8070
    udp_port: int | None = None
    workers: int = 1
    tls_cert: Path | None = None
    tls_key: Path | None = None
    adapt_every_s: float = 600
    max_devices: int = 100_000
    device_rate: float = 100
    gateway_rate: float = 50_000
    mqtt_url: str | None = field(default=None, repr=False)
    mqtt_ca: Path | None = None
    mqtt_prefix: str = "wayfix"
    mqtt_discovery: str = "homeassistant"
    mqtt_away_s: float = 900
