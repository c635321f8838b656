"""The tables as they are now. A change here needs a migration, and a new `SCHEMA_VERSION`."""

import secrets

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

SCHEMA_VERSION = "1"

metadata = MetaData()


def new_id() -> int:
    """Random, so that none is used twice and a copy needs no sequences; exact in JavaScript."""
    return secrets.randbits(53)


def _id() -> Column[int]:
    return Column("id", BigInteger, primary_key=True, autoincrement=False, default=new_id)


def _site_id(*, primary_key: bool = True) -> Column[int]:
    site = ForeignKey("sites.id", ondelete="CASCADE")
    return Column("site_id", BigInteger, site, primary_key=primary_key)


def _counter(name: str) -> Column[int]:
    return Column(name, BigInteger, nullable=False, default=0)


# Whatever changes a site's rows locks its row here first, so its counters run in commit order.
sites = Table(
    "sites",
    metadata,
    _id(),
    Column("key", Text, nullable=False, unique=True),  # The name, case-folded.
    Column("name", Text, nullable=False),
    Column("history_days", Double, nullable=False, default=7),
    Column("ignored", JSON, nullable=False, default=[]),
    Column("pin", JSON),
    Column("paused", Boolean, nullable=False, default=False),
    Column("model_version", Integer),
    Column("imported_hash", LargeBinary),  # Of the model that `serve` was last given.
    _counter("sequence"),  # Of the last scan in the history.
    _counter("survey_number"),  # Of the last survey scan.
    _counter("floor_edits"),
    _counter("erasures"),
    _counter("survey_removals"),
    _counter("builds_asked"),
    Column("build_at_s", Double),  # Null when the model has caught up with the survey.
    Column("looked_s", Double, nullable=False),  # The last look at the traffic; 0 asks for one.
    _counter("looked_sequence"),
    _counter("looks"),
    Column("lease_holder", BigInteger),
    Column("lease_until_s", Double, nullable=False, default=0),
    Column("problem", Text),
)

tokens = Table(
    "tokens",
    metadata,
    _id(),
    _site_id(primary_key=False),  # Null for all sites.
    Column("hash", LargeBinary, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("device_key", Text),
    Column("device", Text),
    Column("label", Text),
    Column("created_s", Double, nullable=False),
    Index("tokens_by_site", "site_id"),
)

signins = Table(
    "signins",
    metadata,
    Column("hash", LargeBinary, primary_key=True),
    Column("until_s", Double, nullable=False),
)

floors = Table(
    "floors",
    metadata,
    _id(),
    _site_id(primary_key=False),
    Column("floor", Text),
    Column("building", Text),
    Column("metres_per_px", Double),
    Column("origin_x", Double, nullable=False, default=0),
    Column("origin_y", Double, nullable=False, default=0),
    Column("zones", JSON, nullable=False, default=[]),
    Column("plan", JSON),
    Column("media_type", Text),
    Column("image", LargeBinary),
    Index("floors_by_site", "site_id"),
)

survey = Table(
    "survey",
    metadata,
    _site_id(),
    Column("number", BigInteger, primary_key=True),
    Column("batch", BigInteger, nullable=False),
    Column("digest", LargeBinary, nullable=False),  # The same for a scan that is sent again.
    Column("device_key", Text),
    Column("device", Text),
    Column("time_s", Double),
    Column("x", Double),
    Column("y", Double),
    Column("floor", Text),
    Column("building", Text),
    Column("room", Text),
    Column("visit", Text),
    Column("wifi", Text, nullable=False),  # JSON.
    Index("survey_once", "site_id", "digest", unique=True),
)

devices = Table(
    "devices",
    metadata,
    _site_id(),
    Column("device_key", Text, primary_key=True),
    Column("time_s", Double, nullable=False),
    Column("received_s", Double, nullable=False),
    Column("checksum", BigInteger, nullable=False),  # Of its last scan's readings.
    Column("repeats", Integer, nullable=False),
    Column("sighting", Text, nullable=False),  # JSON.
    Column("track", Text, nullable=False),  # `Track.to_json`.
)

history = Table(
    "history",
    metadata,
    _site_id(),
    Column("sequence", BigInteger, primary_key=True),
    Column("device_key", Text, nullable=False),
    Column("time_s", Double, nullable=False),
    Column("received_s", Double, nullable=False),
    Column("checksum", BigInteger, nullable=False),
    Column("is_late", Boolean, nullable=False),  # A newer scan of the device had come first.
    Column("sighting", Text, nullable=False),
    Column("wifi", Text, nullable=False),
    Index("history_once", "site_id", "device_key", "time_s", "checksum", unique=True),
)

models = Table(
    "models",
    metadata,
    _site_id(),
    Column("version", Integer, primary_key=True),
    Column("created_s", Double, nullable=False),
    Column("cause", Text, nullable=False),
    Column("promoted", Boolean, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("changes", JSON, nullable=False),
    Column("survey_number", BigInteger, nullable=False),  # It holds the survey up to here,
    Column("sequence", BigInteger, nullable=False),  # and has learned from traffic up to here.
    Column("is_plain_fit", Boolean, nullable=False),  # It knows only the stored survey.
    Column("is_stale", Boolean, nullable=False),  # It holds survey scans that were removed.
    Column("file", LargeBinary),  # Null for an old version, of which only the report is kept.
)

# One row: which process is the MQTT broker's client, and each site's last published `sequence`.
mqtt_lease = Table(
    "mqtt_lease",
    metadata,
    _id(),
    Column("holder", BigInteger, nullable=False),
    Column("until_s", Double, nullable=False),
    Column("published", JSON, nullable=False, default={}),
)

# What the broker was told to retain. The topics hold hashes, and no names.
mqtt_retained = Table(
    "mqtt_retained",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("cleared_s", Double),
)
