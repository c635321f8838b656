from fastapi import Request, Response
from pydantic import BaseModel

from wayfix.server.http.guard import SITE, MapReader, json_response, new_router, service_of
from wayfix.server.service import insight
from wayfix.server.service.messages import Name

router = new_router("insight")


class OnFloor(BaseModel):
    floor: str | None
    building: str | None


class Place(OnFloor):
    """A position, a room or both."""

    x: float | None
    y: float | None
    room: str | None


class SurveyedSpot(OnFloor):
    x: float
    y: float
    scans: int


class SurveyedRoom(BaseModel):
    room: str
    scans: int


class Coverage(BaseModel):
    """`next` is where to survey, the best first and up to five a floor."""

    spots: list[SurveyedSpot]
    rooms: list[SurveyedRoom]
    next: list[Place]


class AccuracyCell(OnFloor):
    x: float
    y: float
    radius: float


class AccessPoint(BaseModel):
    id: str
    scans: int
    strongest: float | None
    ignored: bool


class StaleArea(OnFloor):
    bounds_m: list[float] | None
    rooms: list[str]
    remaining_share: float


class Health(BaseModel):
    """Square cells, `spacing` metres wide. About 90% of fixes should fall within their `radius`."""

    version: int | None
    accuracy: list[AccuracyCell]
    spacing: float | None
    typical_radius: float | None
    access_points: list[AccessPoint]
    resurvey: list[StaleArea]


class SignalPoint(Place):
    dbm: float


class SignalMap(BaseModel):
    """The cells in which it is heard, and the rooms that are known only by name."""

    points: list[SignalPoint]
    spacing: float | None


@router.get(SITE + "/coverage", response_model=Coverage)
async def read_coverage(caller: MapReader) -> Response:
    """Where the survey has been, that of an imported model included, and where to go next."""
    return json_response(await insight.covered(caller))


@router.get(SITE + "/health", response_model=Health)
async def read_health(request: Request, caller: MapReader) -> Response:
    """The active model's expected accuracy, its access points, and areas to survey again."""
    held = await service_of(request).atlas.model(caller.site)
    return json_response(await insight.health(caller, held))


@router.get(SITE + "/signal", response_model=SignalMap)
async def read_signal_map(request: Request, caller: MapReader, ap: Name) -> Response:
    """How loud one access point is over the site, as the active model knows it."""
    held = await service_of(request).atlas.model(caller.site)
    return json_response(await insight.signal(held, ap))
