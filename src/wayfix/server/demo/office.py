"""The demo's site, set up as an operator would: plans, zones and a survey."""

import asyncio

from wayfix.core.scans import Scans
from wayfix.server.service import floors, sites
from wayfix.server.service.access import Caller, Grant, Right, Role
from wayfix.server.service.floors import FloorEdit, Zone
from wayfix.server.service.messages import SurveyScan
from wayfix.server.service.service import Service
from wayfix.simulate import drawing, layout, people
from wayfix.simulate.building import Building

SITE_NAME = "Simulated office"
SURVEY_SPACING_M = 3.4  # One row of spots then runs down the corridor.
HISTORY_DAYS = 1 / 24


async def enter(service: Service) -> Caller:
    return await service.enter(Grant(0, Role.ADMIN, None, None, None), SITE_NAME, Right.MANAGE)


async def set_up(service: Service, building: Building, seed: int) -> None:
    """The server's own maintenance then fits the first model."""
    await service.database.change(lambda connection: sites.create(connection, SITE_NAME))
    caller = await enter(service)
    survey = people.survey(building, SURVEY_SPACING_M, seed=seed)
    await service.surveying.add(caller, _messages(survey))
    await sites.edit(caller, sites.SiteEdit.model_validate({"history_days": HISTORY_DAYS}))
    for level in range(building.n_floors):
        floor = await floors.add(caller, _floor(building, level))
        plan = await asyncio.to_thread(drawing.floor_plan, building, level)
        await floors.set_plan(caller, floor.id, plan)


def _floor(building: Building, level: int) -> FloorEdit:
    rooms = [*layout.offices(building, level), layout.corridor(building, level)]
    return FloorEdit(
        floor=level,
        metres_per_px=1 / drawing.PX_PER_M,
        origin_x=-drawing.MARGIN_M,
        origin_y=-drawing.MARGIN_M,
        zones=[Zone(name=room.name, polygon=list(map(list, room.corners))) for room in rooms],
    )


def _messages(survey: Scans) -> list[SurveyScan]:
    return [
        SurveyScan.model_construct(wifi=survey.as_dict(row), x=x, y=y, floor=survey.floor[row])
        for row, (x, y) in enumerate(survey.xy_m.tolist())
    ]
