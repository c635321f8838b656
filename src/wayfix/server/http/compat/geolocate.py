"""The geolocate protocol of Ichnaea and beaconDB, which geoclue and Firefox speak."""

from math import log
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field, TypeAdapter

from wayfix.core.errors import InputError
from wayfix.core.names import as_mac
from wayfix.core.readings import WEAKEST_DBM
from wayfix.radio.readings import NO_ADDRESSES
from wayfix.server.http.guard import OpenRoute, json_response, read_body, service_of, token_of
from wayfix.server.refusals import Forbidden, NotFound, Unauthorised, status_of
from wayfix.server.service.access import Right
from wayfix.server.service.messages import Level, Message, Scan, checked, from_json, holding
from wayfix.server.settings import MAX_READINGS

MAX_BYTES = 1 << 20
FEWEST_ACCESS_POINTS = 2  # So that nobody can look up where one router is.
NO_ACCESS_POINTS = {*NO_ADDRESSES, "01:00:5e:90:10:00"}
RADIUS_90_TO_95 = log(0.05) / log(0.10)  # For errors whose tail falls off exponentially.

_PARSE_ERROR = 400, "global", "parseError", "Parse Error"
_KEY_INVALID = 400, "usageLimits", "keyInvalid", "Missing or invalid API key."
_OVER_LIMIT = 403, "usageLimits", "dailyLimitExceeded", "You have exceeded your limit."
_ERROR_OF_STATUS = {
    401: _KEY_INVALID,
    403: _KEY_INVALID,
    404: (404, "geolocation", "notFound", "Not found"),
    409: _OVER_LIMIT,
    429: _OVER_LIMIT,
    503: (503, "global", "serviceUnavailable", "Service unavailable"),
}


class _AccessPoint(Message):
    address: str | None = Field(None, alias="macAddress")
    level_dbm: Level = Field(None, alias="signalStrength")


class _Query(Message):
    heard: Annotated[list[_AccessPoint], holding(at_most=MAX_READINGS)] | None = Field(
        None, alias="wifiAccessPoints"
    )

    def wifi(self) -> dict[str, float]:
        """The strongest level of each address. One without a level says too little indoors."""
        readings = sorted(
            (ap.level_dbm, as_mac(ap.address or ""))
            for ap in self.heard or []
            if ap.level_dbm and WEAKEST_DBM <= ap.level_dbm < 0 and as_mac(ap.address or "")
        )
        return {mac: level for level, mac in readings if mac and mac not in NO_ACCESS_POINTS}


class _Route(OpenRoute):
    def refusal(self, error: InputError) -> Response:
        status = status_of(error)
        code, domain, reason, message = _ERROR_OF_STATUS.get(status, _PARSE_ERROR)
        errors = [{"domain": domain, "reason": reason, "message": message}]
        detail = {400: "decode", 413: "decode", 422: "validation"}.get(status, "message")
        told = {"code": code, "message": message, "errors": errors}
        return json_response({"error": told, "details": {detail: str(error)}}, code)


_QUERY = TypeAdapter(_Query)
router = APIRouter(route_class=_Route, include_in_schema=False)


@router.post("/v1/geolocate")
async def geolocate(request: Request, key: str = "", site: str = "") -> Response:
    service = service_of(request)
    if not (token := key or token_of(request)):
        raise Unauthorised("This needs a token, as in /v1/geolocate?key=TOKEN.")
    grant = await service.grant(token)
    if not (site := site or grant.site or ""):
        raise Forbidden("This token is for all sites, so add &site=SITE.")
    caller = await service.enter(grant, site, Right.LOCATE)
    body = await read_body(request, MAX_BYTES)
    wifi = checked(_QUERY, from_json(body) if body.strip() else {}).wifi()
    if not (pin := (await service.atlas.layout(caller.site)).pin):
        raise NotFound("This site is not pinned to latitude and longitude.")
    if not (held := await service.atlas.model(caller.site)):
        raise NotFound("This site has no model yet. Survey it, or wait for its first build.")
    if len(wifi.keys() & held.model.ap_ids) < FEWEST_ACCESS_POINTS:
        raise NotFound("This needs the signal strengths of two of the site's access points.")
    (fix,) = await service.locating.locate(caller, [Scan.model_construct(wifi=wifi)])
    if fix["latitude"] is None or fix["radius"] is None:
        raise NotFound(fix["note"] or "This place was surveyed without positions.")
    return json_response(
        {
            "location": {"lat": fix["latitude"], "lng": fix["longitude"]},
            "accuracy": round(fix["radius"] * abs(pin.turn) * RADIUS_90_TO_95, 2),
            **{name: fix[name] for name in ("building", "floor", "room")},
        }
    )
