import time
from typing import Annotated

from fastapi import Request
from pydantic import BaseModel, Field

from wayfix.server.http.guard import SITE, MapReader, Surveyor, new_router, service_of
from wayfix.server.http.routes.survey import Stored
from wayfix.server.service import guided
from wayfix.server.service.guided import Scanner, Stay, Walk
from wayfix.server.service.messages import Message

MAX_QR_CHARACTERS = 700  # At four bytes each, they still fit the largest code.

router = new_router("guided survey")


class Now(BaseModel):
    time: float


class Taken(Stored):
    """`repeats` also counts a device's cached scans, and `empty` those that heard nothing."""

    empty: int


class QrText(Message):
    text: Annotated[str, Field(min_length=1, max_length=MAX_QR_CHARACTERS)]


class QrCode(BaseModel):
    """A 1 is a dark module. Leave four light ones around them."""

    size: int
    rows: list[str]


@router.get("/v1/now")
async def read_clock() -> Now:
    """The server's clock, which stays and walks go by."""
    return Now(time=time.time())


@router.get(SITE + "/scanners")
async def list_scanners(caller: MapReader) -> list[Scanner]:
    """Up to 1,000 devices that sent a scan in the last 30 minutes, without their positions."""
    return await guided.scanners(caller)


@router.post(SITE + "/survey/stay")
async def add_stay(request: Request, caller: Surveyor, stay: Stay) -> Taken:
    """The device's scans that arrived in the span, at most 30 minutes ago, join the survey."""
    return Taken(**await guided.add_stay(service_of(request).surveying, caller, stay))


@router.post(SITE + "/survey/walk")
async def add_walk(request: Request, caller: Surveyor, walk: Walk) -> Taken:
    """Like a stay, with each scan placed along the way."""
    return Taken(**await guided.add_walk(service_of(request).surveying, caller, walk))


@router.post("/v1/qr")
def encode_qr(wanted: QrText) -> QrCode:
    """A QR code, such as for a device's settings."""
    import segno

    matrix = segno.make_qr(wanted.text, encoding="utf-8").matrix
    return QrCode(size=len(matrix), rows=["".join(map(str, row)) for row in matrix])
