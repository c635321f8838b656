"""Backups are SQLite files, whichever database they come from or go back to."""

import secrets
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, select

from wayfix.core.errors import InputError
from wayfix.server.storage.database import Database, sqlite_file, sqlite_url
from wayfix.server.storage.migrations import opened, schema_version
from wayfix.server.storage.tables import floors, metadata, models, mqtt_lease, signins, sites

ROWS_AT_ONCE = 5000


def back_up(url: str, file: Path) -> None:
    """Copy one moment of a database that may be in use. A crash leaves the old `file`."""
    if own := sqlite_file(url):
        if not own.exists():
            raise InputError(f"There is no database at {own}. Name its folder with --data.")
        if file.exists() and file.samefile(own):
            raise InputError(f"{file} is the database itself. Write to another file.")
    draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with closing(opened(url)) as source, closing(opened(sqlite_url(draft))) as target:
            _copy(source, target)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def restore(file: Path, url: str) -> None:
    """Fill an empty database from a backup, or from another server's SQLite file."""
    with file.open("rb") as start:
        is_sqlite = start.read(6) == b"SQLite"
    with closing(Database(sqlite_url(file))) as unchecked:
        if not (is_sqlite and unchecked.read(schema_version)):
            raise InputError(f"{file} is not a backup; `wayfix backup` makes one.")
    with closing(opened(sqlite_url(file))) as source, closing(opened(url)) as target:
        _copy(source, target)


def _copy(source: Database, target: Database) -> None:
    def fill(connection: Connection) -> None:
        if connection.scalar(select(func.count()).select_from(sites)):
            raise InputError("That database already holds a site. Restore into an empty one.")
        for table in (signins, mqtt_lease):  # A server that was only started has these.
            connection.execute(table.delete())
        with source.snapshot() as snapshot:
            for table in metadata.sorted_tables:
                size = 1 if table in (floors, models) else ROWS_AT_ONCE  # Those rows hold files.
                rows = snapshot.execute(select(table).execution_options(yield_per=size))
                for block in rows.mappings().partitions():
                    connection.execute(table.insert(), list(map(dict, block)))
        connection.execute(sites.update().values(lease_holder=None, lease_until_s=0))

    target.write(fill)
