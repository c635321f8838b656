"""How good a site's model and survey are. The work is done in threads, once per version."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache, partial
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select

from wayfix.analysis.maps import coverage
from wayfix.analysis.maps.model_maps import AccessPoint, ModelMaps
from wayfix.analysis.maps.storeys import Storey
from wayfix.core.names import ap_key
from wayfix.core.scans import Scans
from wayfix.model.model import Model
from wayfix.server.refusals import NotFound
from wayfix.server.service.access import Caller
from wayfix.server.service.atlas import Held
from wayfix.server.service.floors import Floor, read_floors
from wayfix.server.storage.database import Database
from wayfix.server.storage.tables import floors, models, sites, survey
from wayfix.server.storage.versions import Cause, model_file, reports

if TYPE_CHECKING:
    from wayfix.analysis.maps.spaces import Spaces

CACHED_SITES, CACHED_PLANS = 16, 128
_PLACE = "floor", "building", "room"

Pair = tuple[float, float]

_maps = WeakKeyDictionary[Model, asyncio.Future[ModelMaps]]()


async def health(caller: Caller, held: Held | None) -> dict[str, Any]:
    maps = await _maps_of(held.model) if held else None
    accuracy = maps.accuracy if maps else []
    # The site's ignore list may be ahead of the model's.
    ignored = {ap_key(ap): AccessPoint(ap, 0, None) for ap in caller.site.ignored}
    known = {ap_key(ap.id): ap for ap in maps.access_points} if maps else {}
    return {
        "version": held.version if held else None,
        "accuracy": _dicts(accuracy),
        "spacing": maps.spacing_m if maps else None,
        "typical_radius": median(cell.radius for cell in accuracy) if accuracy else None,
        "access_points": [
            ap._asdict() | {"ignored": key in ignored}
            for key, ap in (known | ignored | known).items()
        ],
        "resurvey": _dicts(held.model.changes.resurvey if held else []),
    }


async def signal(held: Held | None, ap: str) -> dict[str, Any]:
    if not held:
        return {"points": [], "spacing": None}
    maps = await _maps_of(held.model)
    return {"points": _dicts(await asyncio.to_thread(maps.signal, ap)), "spacing": maps.spacing_m}


async def covered(caller: Caller) -> dict[str, Any]:
    edits = sites.c.survey_number, sites.c.survey_removals, sites.c.floor_edits
    query = select(sites.c.model_version, *edits).where(sites.c.id == caller.site.id)
    stamp = await caller.database.ask(lambda c: tuple(c.execute(query).first() or [None]))
    return await asyncio.to_thread(_coverage, caller.database, caller.site.id, *stamp)


async def _maps_of(model: Model) -> ModelMaps:
    def drawn() -> ModelMaps:
        maps = ModelMaps(model)
        _ = maps.accuracy, maps.access_points
        return maps

    if model not in _maps:
        _maps[model] = asyncio.ensure_future(asyncio.to_thread(drawn))
    return await asyncio.shield(_maps[model])


@lru_cache(CACHED_SITES)
def _coverage(database: Database, site_id: int, version: int | None, *_: int) -> dict[str, Any]:
    from wayfix.analysis.maps import gaps  # SciPy would add a quarter to the server's start.

    query = select(survey.c.x, survey.c.y, *(survey.c[name] for name in _PLACE))
    rows = database.read(lambda c: c.execute(query.where(survey.c.site_id == site_id)).all())
    table = np.array(list(map(tuple, rows)), object).reshape(-1, 5)
    places = _unheard(table[:, :2].astype(float), *table[:, 2:].T)
    # A fit to the stored survey alone ends the line of an imported model.
    origins = models.c.is_plain_fit | (models.c.cause == Cause.IMPORTED)
    line = models.c.promoted, models.c.version <= (version or 0), origins
    origin = next(iter(database.read(lambda c: reports(c, site_id, *line))), None)
    if origin and origin.cause == Cause.IMPORTED:
        places = Scans.concat([*_imported_places(database, site_id, origin.version), places])
    storeys = [_storey(database, f) for f in database.read(lambda c: read_floors(c, site_id))]
    return {
        "spots": _dicts(coverage.spots(places)),
        "rooms": _dicts(coverage.rooms(places, storeys)),
        "next": _dicts(gaps.next_spots(places, storeys)),
    }


@lru_cache(CACHED_SITES)
def _imported_places(database: Database, site_id: int, version: int) -> list[Scans]:
    """Nothing, if only the version's report is kept."""
    if not (file := database.read(lambda c: model_file(c, site_id, version))):
        return []
    scans = Model.from_bytes(file).survey
    return [_unheard(scans.xy_m, *(getattr(scans, name) for name in _PLACE))]


def _unheard(xy_m: Any, *labels: Any) -> Scans:
    """Scans with their places and no readings."""
    named = dict(zip(_PLACE, labels, strict=True))
    return Scans.from_readings(len(xy_m), [], [], [], [], xy_m=xy_m, **named)


def _storey(database: Database, floor: Floor) -> Storey:
    read_plan = None
    if (plan := floor.plan) and floor.metres_per_px:
        size_m = plan.width_px * floor.metres_per_px, plan.height_px * floor.metres_per_px
        origin_m = floor.origin_x, floor.origin_y
        read_plan = partial(_spaces, database, floor.id, plan.revision, origin_m, size_m)
    zones = [(zone.name, np.array(zone.polygon, float)) for zone in floor.zones]
    return Storey(floor.floor, floor.building, read_plan, zones)


@lru_cache(CACHED_PLANS)
def _spaces(
    database: Database, floor_id: int, _revision: int, origin_m: Pair, size_m: Pair
) -> "Spaces":
    from wayfix.analysis.maps.spaces import Spaces

    query = select(floors.c.image).where(floors.c.id == floor_id)
    if not (image := database.read(lambda connection: connection.scalar(query))):
        raise NotFound("A floor has just been deleted. Try again.")
    return Spaces.of(image, np.array(origin_m), np.array(size_m))


def _dicts(rows: Iterable[NamedTuple]) -> list[dict[str, Any]]:
    return [row._asdict() for row in rows]
