"""How FIND3's clients get in. They cannot send a header, so the token rides in other text."""

import re

from fastapi import APIRouter, Response
from pydantic import TypeAdapter
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import HTTPConnection

from wayfix.core.errors import InputError
from wayfix.server.http.guard import OpenRoute, json_response, service_of, token_of
from wayfix.server.refusals import Refusal, Unauthorised, status_of
from wayfix.server.service.access import Caller, Right
from wayfix.server.service.messages import Name, checked
from wayfix.server.service.tokens import TOKEN

BASE = "/{base:find3_base}"
_NAMED = TypeAdapter(dict[str, Name])


class _Base(StringConvertor):
    regex = "(?:[kK]/[^/]+/)?/?"  # The app keeps the last slash of the address that was typed.


register_url_convertor("find3_base", _Base())


class _Route(OpenRoute):
    def refusal(self, error: InputError) -> Response:
        return refused(error)


def new_router() -> APIRouter:
    return APIRouter(route_class=_Route, include_in_schema=False)


def succeeded(message: str, **more: object) -> Response:
    return json_response({"success": True, "message": message, **more})


def refused(error: InputError) -> Response:
    """FIND3 would say 200, but the status is all that an ESP board reads."""
    return json_response({"success": False, "message": str(error)}, status_of(error))


def token_in(connection: HTTPConnection, family: str) -> str:
    places = f"{connection.path_params['base']} {family} {token_of(connection)}"
    if found := TOKEN.search(places.lower()):
        return found[0]
    raise Unauthorised(
        "This needs a token. End the server's address in /k/TOKEN, or give it as the family."
    )


async def enter(connection: HTTPConnection, family: str, *rights: Right) -> Caller:
    """With any one of `rights`. The family names the site only if the token is for all sites."""
    service = service_of(connection)
    grant = await service.grant(token_in(connection, family))
    site = grant.site or re.sub(f"@?{TOKEN.pattern}", "", family.lower()).strip()
    if not site:
        raise Refusal("This token is for all sites, so give the family as SITE@TOKEN.")
    return await service.enter(grant, site, next(filter(grant.may, rights), rights[0]))


def device_for(caller: Caller, given: str) -> str:
    """A board names itself after its chip, so a token for one device overrules the client."""
    return caller.grant.device or checked(_NAMED, {"device": given.lower()})["device"]
