"""What is stored about devices: reading it, handing it over, erasing it, and letting it expire."""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

import orjson
from sqlalchemy import Column, ColumnElement, Connection, Select, Table, select

from wayfix.server.refusals import NotFound
from wayfix.server.service.access import Caller
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow, lock_site, name_key, update_site
from wayfix.server.storage.tables import devices, history, sites, survey, tokens

ROWS_AT_ONCE = 2000
DAY_S = 24 * 3600
NEVER_HEARD = "No such device has been heard from, or its history has expired."
_SURVEY_FIELDS = ("x", "y", "floor", "building", "room", "visit")

AnyQuery: TypeAlias = Select[*tuple[Any, ...]]


def about(table: Table, caller: Caller, device: str | None = None) -> list[ColumnElement[bool]]:
    """Conditions for a site's rows: of one device if it is named, or if the token is bound."""
    device = caller.grant.speaking_for(device)
    ours = table.c.site_id == caller.site.id
    return [ours, table.c.device_key == name_key(device)] if device else [ours]


async def last_sightings(caller: Caller, device: str | None = None) -> list[str]:
    """As JSON, as are all sightings here."""
    query = select(devices.c.sighting).where(*about(devices, caller, device))
    return await caller.database.ask(
        lambda c: list(c.scalars(query.order_by(devices.c.device_key)))
    )


async def last_sighting(caller: Caller, device: str) -> str:
    if found := await last_sightings(caller, device):
        return found[0]
    raise NotFound(NEVER_HEARD)


async def sightings(
    caller: Caller, device: str, since_s: float | None, until_s: float | None, limit: int
) -> list[str]:
    """Oldest first: the first `limit` from `since_s` on or, without it, the last."""
    time_s = history.c.time_s
    query = (
        select(history.c.sighting)
        .where(*about(history, caller, device), time_s >= (since_s or 0))
        .order_by(time_s.desc() if since_s is None else time_s)
        .limit(limit)
    )
    query = query if until_s is None else query.where(time_s <= until_s)
    found = await caller.database.ask(lambda c: list(c.scalars(query)))
    return found[::-1] if since_s is None else found


def export(caller: Caller, device: str) -> AsyncIterator[bytes]:
    """JSON lines: its scans with their fixes, then its survey scans. `wayfix.read` takes them."""
    tracked = select(history).where(*about(history, caller, device))
    surveyed = select(survey).where(*about(survey, caller, device))

    def page(
        query: AnyQuery, order: Column[int], after: int, connection: Connection
    ) -> list[AnyRow]:
        return list(
            connection.execute(query.where(order > after).order_by(order).limit(ROWS_AT_ONCE))
        )

    async def lines() -> AsyncIterator[bytes]:
        for query, order in ((tracked, history.c.sequence), (surveyed, survey.c.number)):
            after = 0
            while rows := await caller.database.ask(partial(page, query, order, after)):
                after = getattr(rows[-1], order.name)
                yield b"".join(map(_line, rows))

    return lines()


async def erase(caller: Caller, device: str) -> None:
    """Its history, state and tokens go. Its survey scans stay, without its name and their times."""

    def work(connection: Connection, site: AnyRow) -> int:
        nameless = survey.update().values(device=None, device_key=None, time_s=None)
        n_rows = connection.execute(nameless.where(*about(survey, caller, device))).rowcount
        for table in (history, devices, tokens):
            doomed = table.delete().where(*about(table, caller, device))
            n_rows += connection.execute(doomed).rowcount
        update_site(connection, site.id, erasures=site.erasures + bool(n_rows))
        return n_rows

    if not await caller.change(work):
        raise NotFound("Nothing is stored about such a device.")
    await asyncio.to_thread(caller.database.scrub)


async def expire(database: Database) -> None:
    """Drop what each site should no longer keep, a little at a time so that no scan waits."""
    oldest_s = select(history.c.received_s).where(history.c.site_id == sites.c.id)
    oldest_s = oldest_s.order_by(history.c.sequence).limit(1)
    due = select(sites.c.id).where(
        oldest_s.scalar_subquery() < time.time() - sites.c.history_days * DAY_S
    )
    while site_ids := await database.ask(lambda c: list(c.scalars(due))):
        for site_id in site_ids:
            await database.change(partial(_expire_some, site_id))


def _expire_some(site_id: int, connection: Connection) -> None:
    site, ours = lock_site(connection, site_id), history.c.site_id == site_id
    cutoff_s = time.time() - site.history_days * DAY_S
    query = select(history.c.sequence, history.c.received_s, history.c.device_key).where(ours)
    oldest = connection.execute(query.order_by(history.c.sequence).limit(ROWS_AT_ONCE)).all()
    if expired := list(takewhile(lambda row: row.received_s < cutoff_s, oldest)):
        connection.execute(history.delete().where(ours, history.c.sequence <= expired[-1].sequence))
        silent = devices.delete().where(
            devices.c.site_id == site_id,
            devices.c.device_key.in_({row.device_key for row in expired}),
            devices.c.received_s < cutoff_s,
        )
        if connection.execute(silent).rowcount:
            update_site(connection, site_id, erasures=site.erasures + 1)


def _line(row: AnyRow) -> bytes:
    if "sighting" in row._fields:
        fix = orjson.loads(row.sighting)
        record = {"device": fix.pop("device"), "time": fix.pop("time"), "fix": fix}
    else:
        labels = {name: getattr(row, name) for name in _SURVEY_FIELDS}
        record = {"device": row.device, "time": row.time_s, **labels}
    return orjson.dumps(record | {"wifi": orjson.Fragment(row.wifi)}) + b"\n"
