"""Transactions on SQLite or PostgreSQL. Only this package knows which of the two it is."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DatabaseError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from wayfix.core.errors import InputError
from wayfix.server.monitoring import record
from wayfix.server.refusals import Unavailable

FILE_NAME = "wayfix.db"
PATIENCE_S = 5.0  # For a database that is restarting.
LOCK_WAIT_S = 30.0
SILENT = "The database does not answer. Try again."
DISK_FULL = "The server's disk is full or cannot be written, so nothing was stored. Make room."
_NOTICE_SILENCE = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}

Result = TypeVar("Result")
Work: TypeAlias = Callable[[Connection], Result]


def sqlite_url(file: Path) -> str:
    return URL.create("sqlite", database=str(file.resolve())).render_as_string()


def sqlite_file(url: str) -> Path | None:
    parsed = _checked(url)
    return Path(parsed.database or "") if parsed.drivername == "sqlite" else None


class Database:
    """Work is a function of a connection. It may be run again if the connection breaks."""

    def __init__(self, url: str) -> None:
        self.url = _checked(url)
        self.is_sqlite = self.url.drivername == "sqlite"
        self._turn: AbstractContextManager[Any] = nullcontext()
        options: dict[str, Any] = {"pool_size": 8, "max_overflow": 32, "hide_parameters": True}
        options["pool_use_lifo"] = True  # The connection that was used last has the warm cache.
        if file := sqlite_file(url):
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not file.exists():  # SQLite gives its other files the same mode.
                file.touch(mode=0o600)
            connect = {"timeout": LOCK_WAIT_S, "isolation_level": None}
            self.engine = create_engine(self.url, connect_args=connect, **options)
            event.listen(self.engine, "connect", _prepare_sqlite)
            self._turn = threading.Lock()  # SQLite's own waiting polls, and can starve a thread.
        else:
            try:
                self.engine = create_engine(self.url, connect_args=_NOTICE_SILENCE, **options)
            except ImportError as error:
                raise InputError(
                    'PostgreSQL needs its driver. In wayfix\'s clone: pip install ".[postgres]".'
                ) from error

    def read(self, work: Work[Result]) -> Result:
        return self._patiently(self.engine.connect, work)

    def write(self, work: Work[Result], *, synced: bool = True) -> Result:
        """All or nothing. Unless `synced`, a power cut may lose the last moments."""
        return self._patiently(lambda: self._writing(synced), work)

    async def ask(self, work: Work[Result]) -> Result:
        return await asyncio.to_thread(self.read, work)

    async def change(self, work: Work[Result]) -> Result:
        return await asyncio.to_thread(self.write, work)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection that sees no later change, and holds up no writer."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    def scrub(self) -> None:
        """Take deleted rows out of SQLite's log too. PostgreSQL's autovacuum does its own."""
        if self.is_sqlite:
            self.read(lambda c: c.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all())

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _writing(self, synced: bool) -> Iterator[Connection]:
        with self._turn, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if synced else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:  # The timeouts free a site's lock when the machine that holds it is lost.
                connection.exec_driver_sql(
                    f"SET LOCAL synchronous_commit={'on' if synced else 'off'};"
                    f"SET LOCAL lock_timeout='{LOCK_WAIT_S}s';"
                    f"SET LOCAL idle_in_transaction_session_timeout='{LOCK_WAIT_S / 3}s'"
                )
            yield connection

    def _patiently(
        self, begin: Callable[[], AbstractContextManager[Connection]], work: Work[Result]
    ) -> Result:
        deadline_s = time.monotonic() + PATIENCE_S
        while True:
            try:
                with begin() as connection:
                    return work(connection)
            except PoolTimeout as error:
                raise Unavailable("The database is too busy. Try again.") from error
            except DatabaseError as error:
                cause = str(error.orig).partition("\n")[0]
                if not (isinstance(error, OperationalError) or error.connection_invalidated):
                    raise
                if _is_disk_full(error) or self.is_sqlite or time.monotonic() > deadline_s:
                    record("database failed", logging.ERROR, cause=cause)
                    raise Unavailable(DISK_FULL if _is_disk_full(error) else SILENT) from error
                time.sleep(0.1)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can be told what to do on a conflict."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)  # type: ignore[no-any-return]


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = False
) -> None:
    """Many rows, each in the order of the columns. One that is there already stays, or is replaced.

    This goes straight to the driver: SQLAlchemy's handling of each value would triple the time.
    """
    if rows:
        connection.exec_driver_sql(_insert_sql(table, connection.dialect.name, replace), list(rows))


@cache
def _insert_sql(table: Table, dialect: str, replace: bool) -> str:
    names, keys = table.c.keys(), [column.name for column in table.primary_key]
    slots = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(names))
    changes = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
    action = f"({', '.join(keys)}) DO UPDATE SET {changes}" if replace else "DO NOTHING"
    return f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({slots}) ON CONFLICT {action}"


def _checked(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = URL.create("unknown")
    if parsed.get_backend_name() in ("postgresql", "postgres"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed.set(drivername="sqlite")
    raise InputError("Give the database as postgresql://USER@HOST/NAME or sqlite:///FILE.")


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
        "PRAGMA journal_size_limit=67108864; PRAGMA wal_autocheckpoint=4000;"
        "PRAGMA cache_size=-16000;"
    )


def _is_disk_full(error: DatabaseError) -> bool:
    sqlite_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    is_postgres_full = getattr(error.orig, "sqlstate", None) == "53100"
    return is_postgres_full or sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
