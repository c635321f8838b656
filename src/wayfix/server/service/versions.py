"""A site's model versions, as its people see and choose them."""

import hashlib
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, select

from wayfix.core.names import ap_key
from wayfix.drift.changes import Changes
from wayfix.model.model import Model
from wayfix.server.refusals import Conflict, NotFound
from wayfix.server.service.access import Caller
from wayfix.server.storage.sites import AnyRow, ask_for_build, update_site
from wayfix.server.storage.tables import models, sites
from wayfix.server.storage.versions import Cause, add_version, model_file, reports


class Version(BaseModel):
    """`changes` is what `wayfix adapt --json` prints; `verdict` says why it was or was not used."""

    version: int
    created: float
    cause: Cause
    active: bool
    restorable: bool
    promoted: bool
    verdict: str
    summary: str
    changes: dict[str, Any]


def listed(connection: Connection, site_id: int) -> list[Version]:
    active = connection.scalar(select(sites.c.model_version).where(sites.c.id == site_id))
    return [
        Version(
            **v._asdict(), created=v.created_s, active=v.version == active, restorable=v.has_file
        )
        for v in reports(connection, site_id)
    ]


async def file_of(caller: Caller, version: int) -> bytes:
    if file := await caller.database.ask(lambda c: model_file(c, caller.site.id, version)):
        return file
    raise NotFound(f"Version {version} does not exist, or only its report is kept.")


def adopt(connection: Connection, site: AnyRow, model: Model, file: bytes) -> None:
    """Make a model from outside the active one. The site's stored survey is then added to it."""
    add_version(
        connection,
        site,
        promoted=True,
        cause=Cause.IMPORTED,
        verdict="Given by an operator.",
        summary=f"Imported, with {len(model.ap_ids):,} access points",
        changes=Changes().to_dict(),
        survey_number=0,
        sequence=site.sequence,
        is_plain_fit=False,
        is_stale=False,
        file=file,
    )
    ignored = {ap_key(ap): ap for ap in (*site.ignored, *model.ignored)}
    update_site(connection, site.id, ignored=list(ignored.values()))
    if site.survey_number or site.ignored:
        ask_for_build(connection, site)


def adopt_once(connection: Connection, site: AnyRow, model: Model, file: bytes) -> None:
    """A restart with the same model must not undo what the site has learned since."""
    if (digest := hashlib.sha256(file).digest()) != site.imported_hash:
        adopt(connection, site, model, file)
        update_site(connection, site.id, imported_hash=digest)


async def roll_back(caller: Caller, version: int | None) -> None:
    """Go to a version, by default the last good one before the active, and pause promotion."""

    def work(connection: Connection, site: AnyRow) -> None:
        earlier = models.c.promoted & (models.c.version < (site.model_version or 0))
        wanted = earlier if version is None else models.c.version == version
        if not (found := reports(connection, site.id, wanted, models.c.file.is_not(None))):
            which = "earlier version" if version is None else f"version {version}"
            raise Conflict(f"There is no {which} to go back to.")
        chosen = models.c.site_id == site.id, models.c.version == found[0].version
        connection.execute(models.update().where(*chosen).values(promoted=True))
        update_site(connection, site.id, model_version=found[0].version, paused=True)

    await caller.change(work)


async def ask_for_look(caller: Caller) -> None:
    def work(connection: Connection, site: AnyRow) -> None:
        if not site.model_version:
            raise Conflict("Nothing is learned yet, so there is nothing to adapt. Survey first.")
        update_site(connection, site.id, looked_s=0)

    await caller.change(work)
