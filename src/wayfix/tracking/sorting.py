"""Putting rows of numbers, texts and bytes in order, in memory or on temporary disk."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, TypeAlias

Row: TypeAlias = tuple[Any, ...]
# Takes rows, and how many of their first values tell them apart.
Sort: TypeAlias = Callable[[Iterable[Row], int], Iterable[Row]]


def in_memory(rows: Iterable[Row], n_keys: int) -> list[Row]:
    return sorted(rows, key=lambda row: row[:n_keys])


def on_disk(rows: Iterable[Row], n_keys: int) -> Iterator[Row]:
    """By SQLite, in a few megabytes and in files that have no name. True comes back as 1."""
    import sqlite3

    rest = iter(rows)
    if (first := next(rest, None)) is None:
        return
    columns = [f"c{index}" for index in range(len(first))]
    try:
        # The Parquet writer draws its rows from a thread of its own.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.execute(f"CREATE TABLE t ({', '.join(columns)})")
            insert = f"INSERT INTO t VALUES ({', '.join('?' * len(first))})"
            database.executemany(insert, chain([first], rest))
            yield from database.execute(f"SELECT * FROM t ORDER BY {', '.join(columns[:n_keys])}")
    except sqlite3.OperationalError as error:
        cure = "Free some space, or set TMPDIR to another folder"
        raise OSError(errno.EIO, f"cannot be kept ({error}). {cure}", "Temporary data") from error
