"""A site's row, which is also its lock."""

import time
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, bindparam, func, select

from wayfix.server.refusals import NotFound
from wayfix.server.storage.database import upsert
from wayfix.server.storage.tables import sites

GATHER_S = 2.0  # A build waits this long for more survey scans, unless it is the first.

AnyRow: TypeAlias = Row[*tuple[Any, ...]]

_LOCK = select(sites).where(sites.c.id == bindparam("site_id")).with_for_update(key_share=True)
_UPDATE = sites.update().where(sites.c.id == bindparam("site_id"))


def name_key(name: str) -> str:
    """Two sites, or two devices, are the same when their keys are."""
    return name.strip().casefold()


def find_site(connection: Connection, name: str) -> AnyRow | None:
    return connection.execute(select(sites).where(sites.c.key == name_key(name))).first()


def add_site(connection: Connection, name: str) -> bool:
    """Whether it is new."""
    new = upsert(connection, sites).values(key=name_key(name), name=name, looked_s=time.time())
    return connection.scalar(new.on_conflict_do_nothing().returning(sites.c.id)) is not None


def lock_site(connection: Connection, site_id: int) -> AnyRow:
    """The site as it is now. Nobody else changes it, or its rows, until the transaction ends."""
    site = connection.execute(_LOCK, {"site_id": site_id}).first()
    if site is None:
        raise NotFound("That site has been deleted.")
    return site


def update_site(connection: Connection, site_id: int, **values: object) -> None:
    connection.execute(_UPDATE, {"site_id": site_id, **values})


def ask_for_build(connection: Connection, site: AnyRow) -> None:
    """Have a locked site's model catch up with its survey and its ignore list."""
    due_s = site.build_at_s or time.time() + (GATHER_S if site.model_version else 0)
    update_site(connection, site.id, builds_asked=site.builds_asked + 1, build_at_s=due_s)


def count_rows(connection: Connection, table: Any, site_id: int) -> int:
    return connection.scalar(select(func.count()).where(table.c.site_id == site_id)) or 0
