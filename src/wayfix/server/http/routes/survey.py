from typing import Annotated

from fastapi import Body, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from wayfix.server.http.guard import (
    SITE,
    MapReader,
    Surveyor,
    new_router,
    raw,
    read_body,
    service_of,
)
from wayfix.server.service import surveying
from wayfix.server.service.messages import Name, SurveyScan, Text, holding
from wayfix.server.settings import MAX_FILE_BYTES, MAX_SURVEYED_AT_ONCE

router = new_router("survey")


class Stored(BaseModel):
    """`repeats` counts the scans that were there already. `batch` names the rest, for undoing."""

    batch: int
    stored: int
    repeats: int


class StoredFile(Stored):
    notes: list[str]


class Removed(BaseModel):
    removed: int


@router.post(SITE + "/survey")
async def add_survey_scans(
    request: Request,
    caller: Surveyor,
    scans: Annotated[list[SurveyScan], holding(at_most=MAX_SURVEYED_AT_ONCE), Body()],
) -> Stored:
    """Store labelled scans. The answer comes once they are synced to disk; a refit follows."""
    return Stored(**await service_of(request).surveying.add(caller, scans))


@router.post(SITE + "/survey/file", openapi_extra={"requestBody": raw("application/octet-stream")})
async def add_survey_file(
    request: Request, caller: Surveyor, name: Text = "The file"
) -> StoredFile:
    """Store the labelled scans of any table that `wayfix fit` reads."""
    data = await read_body(request, MAX_FILE_BYTES)
    return StoredFile(**await service_of(request).surveying.add_file(caller, name, data))


@router.get(SITE + "/survey", response_class=Response, responses={200: raw("text/csv")})
async def export_survey(caller: MapReader, long: bool = False) -> Response:
    """The stored survey as a wide CSV table, or a long one."""
    return StreamingResponse(await surveying.export_csv(caller, long=long), media_type="text/csv")


@router.delete(SITE + "/survey")
async def remove_survey_scans(
    caller: Surveyor,
    batch: Annotated[int | None, Query(ge=0, lt=2**53)] = None,
    room: Text | None = None,
    device: Name | None = None,
) -> Removed:
    """Remove a batch, a room or a device's scans from the survey; a refit follows."""
    return Removed(removed=await surveying.remove(caller, batch, room, device))
