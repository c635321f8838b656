import asyncio
from typing import Annotated

from fastapi import Path, Request, Response
from pydantic import Field

from wayfix.model.model import Model
from wayfix.server.http.guard import (
    SITE,
    Manager,
    MapReader,
    new_router,
    raw,
    read_body,
    service_of,
)
from wayfix.server.monitoring import record
from wayfix.server.service import versions
from wayfix.server.service.messages import Message
from wayfix.server.service.sites import Site
from wayfix.server.settings import MAX_FILE_BYTES

BYTES = "application/octet-stream"

router = new_router("models")


class Rollback(Message):
    version: Annotated[int, Field(ge=1, lt=2**31)] | None = None


@router.get(SITE + "/models")
async def list_versions(caller: MapReader) -> list[versions.Version]:
    """Newest first, each with its report of changes."""
    return await caller.database.ask(lambda c: versions.listed(c, caller.site.id))


@router.post(SITE + "/models", status_code=201, openapi_extra={"requestBody": raw(BYTES)})
async def import_model(request: Request, caller: Manager) -> Site:
    """The body is a model file. It becomes the active version."""
    file = await read_body(request, MAX_FILE_BYTES)
    model = await asyncio.to_thread(Model.from_bytes, file)
    await caller.change(lambda connection, site: versions.adopt(connection, site, model, file))
    return await service_of(request).describe(caller.site.name)


@router.get(SITE + "/models/{version}/file", response_class=Response, responses={200: raw(BYTES)})
async def export_model(
    caller: MapReader, version: Annotated[int, Path(ge=1, lt=2**31)]
) -> Response:
    return Response(await versions.file_of(caller, version), media_type=BYTES)


@router.post(SITE + "/rollback")
async def roll_back(request: Request, caller: Manager, to: Rollback | None = None) -> Site:
    """Go back one version, or to the one named, and pause automatic promotion."""
    await versions.roll_back(caller, to.version if to else None)
    site = await service_of(request).describe(caller.site.name)
    record("rolled back", site=site.name, version=site.model_version, by_token_id=caller.grant.id)
    return site


@router.post(SITE + "/adapt", status_code=202)
async def adapt_now(request: Request, caller: Manager) -> Site:
    """Look now at all the traffic that the active model has not learned from."""
    await versions.ask_for_look(caller)
    return await service_of(request).describe(caller.site.name)
