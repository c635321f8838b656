"""What every route shares: the token, a bounded body, and refusals as JSON."""

import asyncio
import gzip
import zlib
from collections.abc import Awaitable, Callable, Coroutine
from io import BytesIO
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import ClientDisconnect, HTTPConnection

from wayfix.core.errors import InputError
from wayfix.server.monitoring import REQUESTS
from wayfix.server.refusals import Malformed, Refusal, TooLarge, status_of
from wayfix.server.service.access import Caller, Grant, Right
from wayfix.server.service.messages import explained, from_json
from wayfix.server.service.service import Service
from wayfix.server.settings import MAX_JSON_BYTES

SITE = "/v1/sites/{site}"
MAX_OPEN_BYTES = 64 << 10  # Without a token.
_HEADERS_OF = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "2"},
}

Id = Annotated[int, Path(ge=0, lt=2**53)]


class Error(BaseModel):
    error: str


def service_of(request: HTTPConnection) -> Service:
    service: Service = request.app.state.service
    return service


def token_of(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def grant_of(request: Request) -> Grant:
    grant: Grant = request.scope["wayfix.grant"]
    return grant


def entering(right: Right) -> Any:
    async def enter(request: Request, site: Annotated[str, Path(examples=["default"])]) -> Caller:
        return await service_of(request).enter(grant_of(request), site, right)

    return Depends(enter)


Locator = Annotated[Caller, entering(Right.LOCATE)]
Surveyor = Annotated[Caller, entering(Right.SURVEY)]
MapReader = Annotated[Caller, entering(Right.READ_MAP)]
Watcher = Annotated[Caller, entering(Right.WATCH)]
Eraser = Annotated[Caller, entering(Right.ERASE)]
Manager = Annotated[Caller, entering(Right.MANAGE)]


async def read_body(request: Request, max_bytes: int) -> bytes:
    """The body, out of any gzip; refused as soon as it passes the limit."""
    body, declared = bytearray(), request.headers.get("content-length", "0")
    if int(declared) <= max_bytes:
        async for chunk in request.stream():
            body += chunk
            if len(body) > max_bytes:
                break
    whole = bytes(body)
    if whole.startswith(b"\x1f\x8b") and len(whole) <= max_bytes:
        try:
            whole = await asyncio.to_thread(
                gzip.GzipFile(fileobj=BytesIO(whole)).read, max_bytes + 1
            )
        except (OSError, EOFError, zlib.error):
            raise Malformed("The body's gzip is cut short or damaged.") from None
    if max(len(whole), int(declared)) > max_bytes:
        most = f"{max_bytes >> 20} MiB" if max_bytes >> 20 else f"{max_bytes:,} bytes"
        raise TooLarge(f"A file or body here may hold {most}, also after gunzip.")
    return whole


def json_response(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, _HEADERS_OF.get(status), "application/json")


def fragments(json_texts: list[str]) -> list[orjson.Fragment]:
    return list(map(orjson.Fragment, json_texts))


class _ReadRequest(Request):
    """Its body is JSON whatever the header says, since `curl -d` and many boards say wrong."""

    def __init__(self, request: Request, body: bytes) -> None:
        others = [pair for pair in request.scope["headers"] if pair[0] != b"content-type"]
        request.scope["headers"] = [*others, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        self._body, self._json = body, from_json(body) if body else None


class OpenRoute(APIRoute):
    """A route that needs no token, or that finds it by itself."""

    async def admit(self, request: Request) -> int:
        """Refuse, or say how large a JSON body may be."""
        return MAX_OPEN_BYTES

    def refusal(self, error: InputError) -> Response:
        return json_response({"error": str(error)}, status_of(error))

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = self.handler()

        async def guarded(request: Request) -> Response:
            try:
                max_bytes = await self.admit(request)
                if self.body_field:
                    request = _ReadRequest(request, await read_body(request, max_bytes))
                response = await handle(request)
            except InputError as error:
                response = self.refusal(error)
            except RequestValidationError as error:
                faults = ({**fault, "loc": fault["loc"][1:]} for fault in error.errors())
                response = self.refusal(Refusal(explained(faults)))
            except ClientDisconnect:
                response = self.refusal(Malformed("The body was cut short."))
            REQUESTS.labels(self.path, response.status_code).inc()
            response.raw_headers += (
                (b"cache-control", b"no-store"),
                (b"x-content-type-options", b"nosniff"),
            )
            return response

        return guarded

    def handler(self) -> Callable[[Request], Awaitable[Response]]:
        return super().get_route_handler()


class GuardedRoute(OpenRoute):
    """The token is checked before a byte of the body is read."""

    def __init__(self, *args: Any, **options: Any) -> None:
        options["openapi_extra"] = {"security": [{"token": []}], **(options["openapi_extra"] or {})}
        super().__init__(*args, **options)

    async def admit(self, request: Request) -> int:
        request.scope["wayfix.grant"] = await service_of(request).grant(token_of(request))
        return MAX_JSON_BYTES


def new_router(tag: str, kind: type[OpenRoute] = GuardedRoute) -> APIRouter:
    refusals: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": Error, "description": "Refused; the error says why."},
        503: {"model": Error, "description": "The database or the disk fails. Try again."},
    }
    return APIRouter(route_class=kind, tags=[tag], responses=refusals)


def raw(media_type: str) -> dict[str, Any]:
    """How OpenAPI describes a body of plain bytes."""
    return {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}
