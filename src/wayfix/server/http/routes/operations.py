import asyncio

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import select

from wayfix.server.http.guard import OpenRoute, grant_of, new_router, raw, service_of
from wayfix.server.monitoring import metrics_text
from wayfix.server.refusals import Unavailable
from wayfix.server.service.access import Right
from wayfix.server.storage.database import PATIENCE_S, SILENT
from wayfix.server.storage.tables import sites

router, open_router = new_router("operations"), new_router("operations", OpenRoute)


@open_router.get("/healthz")
async def check_health(request: Request) -> dict[str, bool]:
    """200 when the server is ready and its database answers."""
    asked = service_of(request).database.ask(lambda c: c.scalar(select(sites.c.id).limit(1)))
    try:
        await asyncio.wait_for(asked, 2 * PATIENCE_S)
    except TimeoutError:
        raise Unavailable(SILENT) from None
    return {"ready": True}


@router.get("/metrics", response_class=Response, responses={200: raw("text/plain")})
async def read_metrics(request: Request) -> Response:
    """For Prometheus, with the token of a viewer of all sites."""
    grant_of(request).require_all_sites(Right.WATCH)
    return Response(metrics_text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
