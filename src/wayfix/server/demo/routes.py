from fastapi import Request

from wayfix.server.demo.office import SITE_NAME
from wayfix.server.demo.simulation import Simulation, Status
from wayfix.server.http.guard import grant_of, new_router, service_of
from wayfix.server.service.access import Right

router = new_router("demo")


@router.get("/v1/demo")
async def read_demo(request: Request) -> Status:
    return (await _simulation(request, Right.READ_MAP)).status


@router.post("/v1/demo/replace")
async def replace_routers(request: Request) -> Status:
    """Put up new routers elsewhere in place of some. The server is not told."""
    simulation = await _simulation(request, Right.MANAGE)
    simulation.replace_routers()
    return simulation.status


async def _simulation(request: Request, right: Right) -> Simulation:
    await service_of(request).enter(grant_of(request), SITE_NAME, right)
    simulation: Simulation = request.app.state.demo
    return simulation
