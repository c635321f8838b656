"""Floors: their plans, scales and zones."""

import asyncio
from io import BytesIO
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, select

from wayfix.core.names import natural_order
from wayfix.server.refusals import Conflict, NotFound, Refusal
from wayfix.server.service.access import Caller
from wayfix.server.service.messages import Label, Message, Metres, Name, Number, holding
from wayfix.server.settings import MAX_CORNERS, MAX_FLOORS, MAX_ZONES
from wayfix.server.storage.sites import AnyRow, update_site
from wayfix.server.storage.tables import floors, new_id

PLAN_FORMATS = ("PNG", "JPEG", "WEBP")  # None of them can hold a script.
EXIF_ORIENTATION, SIDEWAYS = 0x0112, (5, 6, 7, 8)

Corner = Annotated[list[Metres], holding(at_least=2, at_most=2)]


class Zone(Message):
    name: Name
    polygon: Annotated[list[Corner], holding(at_least=3, at_most=MAX_CORNERS)]


class FloorEdit(Message):
    """The origin is the plan's lower left corner, in metres. Fields left out stay as they are."""

    floor: Label | None = None
    building: Label | None = None
    metres_per_px: Annotated[Number, Field(ge=1e-6, le=1e3)] | None = None
    origin_x: Metres = 0
    origin_y: Metres = 0
    zones: Annotated[list[Zone], holding(at_most=MAX_ZONES)] = Field([])


class Plan(BaseModel):
    width_px: int
    height_px: int
    revision: int


class Floor(BaseModel):
    id: int
    floor: str | None
    building: str | None
    plan: Plan | None
    metres_per_px: float | None
    origin_x: float
    origin_y: float
    zones: list[Zone]


_SHOWN = [floors.c[name] for name in Floor.model_fields]


def read_floors(connection: Connection, site_id: int) -> list[Floor]:
    rows = connection.execute(select(*_SHOWN).where(floors.c.site_id == site_id))
    found = [Floor(**row._asdict()) for row in rows]
    return sorted(
        found, key=lambda f: (natural_order(f.building or ""), natural_order(f.floor or ""))
    )


async def add(caller: Caller, edit: FloorEdit) -> Floor:
    return await _write(caller, None, edit.model_dump())


async def edit(caller: Caller, floor_id: int, edit: FloorEdit) -> Floor:
    return await _write(caller, floor_id, edit.model_dump(exclude_unset=True))


async def set_plan(caller: Caller, floor_id: int, image: bytes) -> Floor:
    media_type, width_px, height_px = await asyncio.to_thread(_examined, image)
    plan = {"width_px": width_px, "height_px": height_px, "revision": new_id()}
    return await _write(caller, floor_id, {"plan": plan, "media_type": media_type, "image": image})


async def plan(caller: Caller, floor_id: int) -> tuple[bytes, str]:
    query = select(floors.c.image, floors.c.media_type).where(*_one(caller, floor_id))
    row = await caller.database.ask(lambda connection: connection.execute(query).first())
    if not (row and row.image):
        raise NotFound("There is no such floor, or it has no plan.")
    return row.image, row.media_type


async def remove(caller: Caller, floor_id: int) -> None:
    """Its survey scans stay."""

    def work(connection: Connection, site: AnyRow) -> None:
        if not connection.execute(floors.delete().where(*_one(caller, floor_id))).rowcount:
            raise NotFound("There is no such floor.")
        update_site(connection, site.id, floor_edits=site.floor_edits + 1)

    await caller.change(work)


def _one(caller: Caller, floor_id: int) -> tuple[ColumnElement[bool], ...]:
    return floors.c.site_id == caller.site.id, floors.c.id == floor_id


async def _write(caller: Caller, floor_id: int | None, values: dict[str, Any]) -> Floor:
    def work(connection: Connection, site: AnyRow) -> Floor:
        change = (
            floors.insert() if floor_id is None else floors.update().where(*_one(caller, floor_id))
        )
        row = connection.execute(
            change.values(site_id=site.id, **values).returning(*_SHOWN)
        ).first()
        if row is None:
            raise NotFound("There is no such floor.")
        query = select(floors.c.building, floors.c.floor).where(floors.c.site_id == site.id)
        labels = [(f"{b}".casefold(), f"{f}".casefold()) for b, f in connection.execute(query)]
        if len(set(labels)) < len(labels):
            raise Conflict("The site already has that floor.")
        if len(labels) > MAX_FLOORS:
            raise Conflict(f"The site has its limit of {MAX_FLOORS:,} floors.")
        update_site(connection, site.id, floor_edits=site.floor_edits + 1)
        return Floor(**row._asdict())

    return await caller.change(work)


def _examined(data: bytes) -> tuple[str, int, int]:
    """The media type, and the size as a browser will show it."""
    from PIL import Image

    try:
        with Image.open(BytesIO(data), formats=PLAN_FORMATS) as image:
            if image.width * image.height > (Image.MAX_IMAGE_PIXELS or 0):
                raise Image.DecompressionBombError
            image.load()
            is_sideways = image.getexif().get(EXIF_ORIENTATION) in SIDEWAYS
            width_px, height_px = image.size[::-1] if is_sideways else image.size
            # A phone's JPEG may call itself MPO.
            kind = image.format if image.format in PLAN_FORMATS else "JPEG"
            return f"image/{kind.lower()}", width_px, height_px
    except Image.DecompressionBombError:
        raise Refusal("A plan may have 89 million pixels at most. Scale it down.") from None
    except (OSError, SyntaxError, ValueError):
        raise Refusal("A plan must be a whole PNG, JPEG or WebP image.") from None
