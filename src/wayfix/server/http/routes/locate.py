from collections.abc import Awaitable, Callable
from typing import Annotated, Any, cast

from fastapi import Request, Response
from pydantic import TypeAdapter

from wayfix.server.http.guard import (
    SITE,
    GuardedRoute,
    grant_of,
    json_response,
    new_router,
    service_of,
)
from wayfix.server.service.access import Right
from wayfix.server.service.messages import SCAN, Fix, Scan, checked, holding
from wayfix.server.settings import MAX_LOCATED_AT_ONCE

Batch = Annotated[list[Scan], holding(at_most=MAX_LOCATED_AT_ONCE)]
_BATCH = TypeAdapter[list[Scan]](Batch)


class _DirectRoute(GuardedRoute):
    """FastAPI only describes this route: its argument handling costs more than locating."""

    def handler(self) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            body: Any = await request.json() if await request.body() else None
            return await locate(request, request.path_params["site"], body)

        return handle


router = new_router("locating", _DirectRoute)


@router.post(SITE + "/locate", response_model=Fix | list[Fix])
async def locate(request: Request, site: str, scans: Scan | Batch) -> Response:
    """One scan in and one fix out, or a list of each. Fixes are tracked per device, and stored."""
    service = service_of(request)
    caller = await service.enter(grant_of(request), site, Right.LOCATE)
    if isinstance(scans, list):
        return json_response(await service.locating.locate(caller, checked(_BATCH, scans)))
    return json_response((await service.locating.locate(caller, [checked(SCAN, scans)]))[0])


_route = cast(_DirectRoute, router.routes[0])
PATH, handle = _route.path_regex, _route.get_route_handler()
