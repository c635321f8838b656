"""The routes put together."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import Receive, Scope, Send

from wayfix.server.http import compat, page
from wayfix.server.http.guard import json_response
from wayfix.server.http.routes import (
    devices,
    floors,
    guided,
    insight,
    locate,
    models,
    operations,
    sites,
    survey,
    tokens,
)
from wayfix.server.service.service import Service

ROUTERS = (
    locate.router,
    survey.router,
    devices.router,
    sites.router,
    floors.router,
    models.router,
    guided.router,
    insight.router,
    tokens.router,
    tokens.open_router,
    operations.router,
    operations.open_router,
    *compat.ROUTERS,
    page.router,
)


class _App(FastAPI):
    """Scans to locate skip the router and the middleware, which would double their cost here."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST" and (match := locate.PATH.match(scope["path"])):
            scope.update(app=self, path_params=match.groupdict())
            await (await locate.handle(Request(scope, receive)))(scope, receive, send)
        else:
            await super().__call__(scope, receive, send)


def create_app(
    service: Service, lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]]
) -> FastAPI:
    app = _App(
        title="wayfix",
        summary="Indoor positioning from Wi-Fi signal strengths",
        version=version("wayfix"),
        routes=[route for router in ROUTERS for route in router.routes],
        lifespan=lifespan,
        docs_url=None,  # Those pages load scripts from elsewhere.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_route},
        telemetry={"tracing": False, "metrics": False, "logs": False},  # It would carry scans.
    )
    app.state.service = service
    app.mount("/page", page.files)
    describe = app.openapi

    def with_token() -> dict[str, object]:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        describe()["components"]["securitySchemes"] = schemes
        return describe()

    app.openapi = with_token  # type: ignore[method-assign]
    return app


async def _no_route(request: Request, error: HTTPException) -> Response:
    response = json_response({"error": f"{error.detail}."}, error.status_code)
    if error.status_code == 405:  # Starlette would name the methods of the first route only.
        routes = (r for r in request.app.routes if r.matches(request.scope)[0] is Match.PARTIAL)
        response.headers["Allow"] = ", ".join(sorted({m for r in routes for m in r.methods}))
    return response
