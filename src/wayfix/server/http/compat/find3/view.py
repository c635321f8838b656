"""The page that the Android app links to: where one device is."""

import time
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from wayfix.core.errors import InputError
from wayfix.server.http.compat.find3.door import BASE, device_for, enter, new_router
from wayfix.server.http.page import POLICY
from wayfix.server.refusals import status_of
from wayfix.server.service import reports
from wayfix.server.service.access import Right

_FOLDER = Path(__file__).parent
_TEMPLATES = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True)
_SCRIPT = (_FOLDER / "view.js").read_bytes()
_HEADERS = {name: POLICY[name] for name in ("Content-Security-Policy", "Referrer-Policy")}

router = new_router()


@router.get(BASE + "view/location/{family}/{device:path}")
async def view(request: Request, family: str, device: str) -> Response:
    # Relative, so that it works under a proxy's prefix.
    root, status = "../" * (request.scope["raw_path"].count(b"/") - 1), 200
    try:
        caller = await enter(request, family, Right.WATCH, Right.LOCATE)
        device = device_for(caller, device)
        report = next(iter(await reports.latest(caller, device)), None)
        shown = {"site": caller.site.name, "device": device, "report": report}
    except InputError as error:
        shown, status = {"problem": str(error)}, status_of(error)
    page = _TEMPLATES.get_template("view.html").render(shown, root=root, now_s=time.time())
    return HTMLResponse(page, status, _HEADERS)


@router.get("/view/refresh.js")
async def script() -> Response:
    return Response(_SCRIPT, media_type="text/javascript")
