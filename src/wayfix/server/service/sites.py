"""Sites and their settings."""

import asyncio
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select, true

from wayfix.core.earth import Anchor, Pin
from wayfix.core.names import ap_id, ap_key, natural_order
from wayfix.server.refusals import Conflict
from wayfix.server.service.access import Caller
from wayfix.server.service.messages import Message, Metres, Name, Number, holding
from wayfix.server.storage.sites import AnyRow, add_site, ask_for_build, update_site
from wayfix.server.storage.tables import devices, sites, survey

MAX_IGNORED = 100_000


class PinPoint(Message):
    x: Metres
    y: Metres
    latitude: Annotated[Number, Field(ge=-89, le=89)]
    longitude: Annotated[Number, Field(ge=-180, le=180)]


class SiteEdit(Message):
    """Fields left out stay as they are. While `paused`, no new model is promoted by itself."""

    history_days: Annotated[Number, Field(ge=1e-5, le=3660)] = 7
    ignored: Annotated[list[Name], holding(at_most=MAX_IGNORED)] = Field([])
    paused: bool = False
    pin: Annotated[list[PinPoint], holding(at_least=2, at_most=2)] | None = None


class Site(BaseModel):
    """`learning` says that a build is due or running, and `problem` why the last one failed."""

    name: str
    history_days: float
    ignored: list[str]
    paused: bool
    pin: list[PinPoint] | None
    model_version: int | None
    survey_scans: int
    devices: int
    learning: bool
    problem: str | None


def described(connection: Connection, site_id: int | None) -> list[Site]:
    """One site if it exists, or all."""
    counts = (
        select(func.count()).where(table.c.site_id == sites.c.id).label(name)
        for name, table in (("survey_scans", survey), ("devices", devices))
    )
    query = select(sites, *counts).where(true() if site_id is None else sites.c.id == site_id)
    return [
        Site(**row._asdict(), learning=bool(row.build_at_s or row.lease_holder or not row.looked_s))
        for row in sorted(connection.execute(query), key=lambda row: natural_order(row.name))
    ]


def create(connection: Connection, name: str) -> None:
    if not add_site(connection, name):
        raise Conflict("There is a site of that name already.")


async def edit(caller: Caller, edit: SiteEdit) -> None:
    values = edit.model_dump(exclude_unset=True)
    if edit.pin:
        Pin.through([Anchor(**anchor) for anchor in values["pin"]])
    if edit.ignored:
        values["ignored"] = list({ap_key(ap): ap_id(ap) for ap in edit.ignored}.values())

    def work(connection: Connection, site: AnyRow) -> None:
        resumes = site.paused and not values.get("paused", True)
        if resumes or values.get("ignored", site.ignored) != site.ignored:
            ask_for_build(connection, site)
        if values:
            update_site(connection, site.id, **values)

    await caller.change(work)


async def remove(caller: Caller) -> None:
    """With all that it holds."""
    await caller.change(lambda c, site: c.execute(sites.delete().where(sites.c.id == site.id)))
    await asyncio.to_thread(caller.database.scrub)
