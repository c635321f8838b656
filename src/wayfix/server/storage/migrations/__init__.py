"""Bringing a database up to the current schema with Alembic."""

from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError

from wayfix.core.errors import InputError
from wayfix.server.refusals import Unavailable
from wayfix.server.storage.database import Database
from wayfix.server.storage.tables import SCHEMA_VERSION

_LOCK_NUMBER = 0x776179666978


def opened(url: str) -> Database:
    """The database, created or upgraded if need be. Several processes may do this at once."""
    database = Database(url)
    try:
        if database.read(schema_version) != SCHEMA_VERSION:
            database.write(_upgrade)
    except (Unavailable, DatabaseError) as error:
        cause = getattr(error, "orig", None) or getattr(error.__cause__, "orig", error)
        reason = str(cause).partition("\n")[0]
        raise InputError(f"Cannot open {database.url.set(query={})}: {reason}.") from error
    return database


def schema_version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
    return version


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise InputError(
            "The database was written by a newer wayfix, or by another program. Upgrade wayfix."
        ) from error
