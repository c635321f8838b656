"""A scan that carries its own `token`, `site` and `id`, as UDP and MQTT bring it."""

from typing import Any

from wayfix.server.refusals import Malformed, Refusal, Unauthorised
from wayfix.server.service.access import Grant, Right
from wayfix.server.service.messages import SCAN, SURVEY_SCAN, Scan, SurveyScan, checked, from_json
from wayfix.server.service.service import Service

LABEL_FIELDS = ("x", "y", "floor", "building", "room")
_FIELDS = {"token", "site", "id", *Scan.model_fields, *SurveyScan.model_fields}


def opened(data: bytes) -> dict[str, Any]:
    """Without other fields, which could take 20 times their bytes while the scan waits."""
    if not isinstance(message := from_json(data), dict):
        raise Malformed("That is not a JSON object. Send one scan to a message.")
    return {name: message[name] for name in message.keys() & _FIELDS}


async def grant_of(service: Service, message: dict[str, Any]) -> Grant:
    token = message.get("token")
    try:
        return await service.grant(token if isinstance(token, str) else None)
    except Unauthorised:
        raise Unauthorised("token: Should be a valid token.") from None


async def answer(service: Service, grant: Grant, message: dict[str, Any]) -> dict[str, Any]:
    """A scan with a label joins the survey; any other gets its fix."""
    if not isinstance(site := message.get("site", grant.site), str):
        raise Refusal("site: Should be a name.")
    if any(message.get(name) is not None for name in LABEL_FIELDS):
        caller = await service.enter(grant, site, Right.SURVEY)
        await service.surveying.add(caller, [checked(SURVEY_SCAN, message)])
        return {"stored": True}
    caller = await service.enter(grant, site, Right.LOCATE)
    return (await service.locating.locate(caller, [checked(SCAN, message)]))[0]


def echoed(given_id: object) -> dict[str, Any]:
    """The start of a reply, by which the sender knows it."""
    return {"id": given_id} if isinstance(given_id, str | int | float) else {}
