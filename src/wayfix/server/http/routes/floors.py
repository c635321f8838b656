from fastapi import Request, Response

from wayfix.server.http.guard import SITE, Id, Manager, MapReader, new_router, raw, read_body
from wayfix.server.service import floors
from wayfix.server.service.floors import Floor, FloorEdit
from wayfix.server.settings import MAX_PLAN_BYTES

FLOOR = SITE + "/floors/{floor_id}"

router = new_router("floors")


@router.get(SITE + "/floors")
async def list_floors(caller: MapReader) -> list[Floor]:
    return await caller.database.ask(lambda c: floors.read_floors(c, caller.site.id))


@router.post(SITE + "/floors", status_code=201)
async def add_floor(caller: Manager, floor: FloorEdit) -> Floor:
    return await floors.add(caller, floor)


@router.patch(FLOOR)
async def edit_floor(caller: Manager, floor_id: Id, edit: FloorEdit) -> Floor:
    """A fix inside one of its `zones` gets that zone's name as its room."""
    return await floors.edit(caller, floor_id, edit)


@router.delete(FLOOR, status_code=204)
async def remove_floor(caller: Manager, floor_id: Id) -> None:
    await floors.remove(caller, floor_id)


@router.put(FLOOR + "/plan", openapi_extra={"requestBody": raw("application/octet-stream")})
async def set_plan(request: Request, caller: Manager, floor_id: Id) -> Floor:
    """The body is a PNG, JPEG or WebP image."""
    return await floors.set_plan(caller, floor_id, await read_body(request, MAX_PLAN_BYTES))


@router.get(FLOOR + "/plan", response_class=Response, responses={200: raw("image/*")})
async def read_plan(caller: MapReader, floor_id: Id) -> Response:
    image, media_type = await floors.plan(caller, floor_id)
    return Response(image, media_type=media_type)
