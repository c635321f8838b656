"""A site's models, numbered from 1."""

import time
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, func, select

from wayfix.server.storage.sites import AnyRow, update_site
from wayfix.server.storage.tables import models

KEPT_FILES = 10  # Promoted ones, besides the active one and the last that was imported.
KEPT_HELD_FILES = 2
KEPT_REPORTS = 200

REPORT = [*(c for c in models.c if c.name != "file"), models.c.file.is_not(None).label("has_file")]


class Cause(StrEnum):
    IMPORTED = "imported"
    SURVEY = "survey"
    TRAFFIC = "traffic"


def reports(connection: Connection, site_id: int, *conditions: ColumnElement[bool]) -> list[AnyRow]:
    """Versions without their files, newest first."""
    query = select(*REPORT).where(models.c.site_id == site_id, *conditions)
    return list(connection.execute(query.order_by(models.c.version.desc())))


def model_file(connection: Connection, site_id: int, version: int) -> bytes | None:
    ours = models.c.site_id == site_id, models.c.version == version
    file: bytes | None = connection.scalar(select(models.c.file).where(*ours))
    return file


def add_version(connection: Connection, site: AnyRow, *, promoted: bool, **values: object) -> int:
    """Store a model for a locked site and, if `promoted`, make it the active one."""
    ours = models.c.site_id == site.id
    version: int = (connection.scalar(select(func.max(models.c.version)).where(ours)) or 0) + 1
    row = {"site_id": site.id, "version": version, "created_s": time.time(), "promoted": promoted}
    connection.execute(models.insert(), row | values)
    if promoted:
        update_site(connection, site.id, model_version=version)

    known = reports(connection, site.id)
    kept = [
        version if promoted else site.model_version or 0,
        *[v.version for v in known if v.cause == Cause.IMPORTED][:1],
        *[v.version for v in known if v.promoted][:KEPT_FILES],
        *[v.version for v in known if not v.promoted][:KEPT_HELD_FILES],
    ]
    others = ours, models.c.version.not_in(kept)
    connection.execute(models.update().where(*others, models.c.file.is_not(None)).values(file=None))
    connection.execute(models.delete().where(*others, models.c.version <= version - KEPT_REPORTS))
    return version
