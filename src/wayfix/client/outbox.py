"""The scans that a server does not have yet, in an SQLite file that only this user may read."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from wayfix.client.destination import Destination
from wayfix.client.link import Message, Route, encoded
from wayfix.core.errors import InputError

MAX_BYTES = 32 << 20
SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS scans (number INTEGER PRIMARY KEY, route TEXT, scan BLOB);
"""


def outbox_path(destination: Destination, device: str | None) -> Path:
    """One file for each site and device name, since each may need a token of its own."""
    key = [*destination._replace(site=destination.site.casefold()), (device or "").casefold()]
    name = hashlib.sha256(encoded(key)).hexdigest()[:16]
    return user_data_path("wayfix", appauthor=False) / "outbox" / f"{name}.db"


class Outbox:
    """Each change is on disk when its method returns."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __len__(self) -> int:
        return self._number("SELECT count(*) FROM scans")

    def add(self, route: Route, scan: Message) -> int:
        """Returns how many old scans made room for it. Survey scans never do."""
        n_dropped = 0
        with self._database as database:
            database.execute("INSERT INTO scans VALUES (NULL, ?, ?)", (route, encoded(scan)))
            while self._number("SELECT total(length(scan)) FROM scans") > MAX_BYTES:
                if not (oldest := self.oldest("locate", 1)):
                    raise InputError(
                        f"{MAX_BYTES >> 20} MiB of survey scans wait to be sent, and no more can "
                        "be kept. Run this again where the server can be reached."
                    )
                database.execute("DELETE FROM scans WHERE number = ?", list(oldest))
                n_dropped += 1
        return n_dropped

    def oldest(self, route: Route, count: int) -> dict[int, Message]:
        rows = self._database.execute(
            "SELECT number, scan FROM scans WHERE route = ? ORDER BY number LIMIT ?", (route, count)
        )
        return {number: json.loads(scan) for number, scan in rows}

    def remove(self, numbers: list[int]) -> None:
        with self._database as database:
            database.executemany("DELETE FROM scans WHERE number = ?", zip(numbers))

    def _number(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])


@contextmanager
def opened(path: Path) -> Iterator[Outbox]:
    """For one process at a time, so that scans leave in order."""
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        path.touch(mode=0o600)  # SQLite gives its journal the same mode.
        try:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(SCHEMA)
                yield Outbox(database)
        except sqlite3.Error as error:
            raise InputError(f"Cannot keep scans in {path}: {error}.") from error
