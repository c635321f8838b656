"""Batches over HTTP. `http.client` follows no redirect, so the token goes nowhere else."""

from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote

from wayfix.client import link
from wayfix.client.destination import Destination
from wayfix.client.link import Message, RejectedError, Route, UnreachableError

TIMEOUT_S = 15  # Longer than the server waits for a first model.
MAX_ANSWER_BYTES = 1 << 20


class HttpLink:
    batch_size = 50

    def __init__(self, destination: Destination, token: str) -> None:
        self._to = destination
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def send(self, route: Route, scans: list[Message]) -> list[Message]:
        status, answer = self._post(route, link.encoded(scans))
        if status in (200, 201):
            if route == "survey" and link.is_answer(route, answer):
                return [{"stored": True}] * len(scans)
            is_whole = isinstance(answer, list) and len(answer) == len(scans)
            if is_whole and all(link.is_answer(route, fix) for fix in answer):
                return list(answer)
        elif isinstance(answer, dict) and isinstance(answer.get("error"), str):
            raise link.failure(status, answer["error"])
        elif status == 413:
            raise RejectedError("It is too large for a proxy on the way.")
        # A proxy's or a portal's word is no reason to forget a scan.
        raise UnreachableError(
            f"{self._to.address} redirects, and the token must not follow. Give the final URL."
            if 300 <= status < 400
            else f"{self._to.address} answered {status}, but not as a wayfix server does."
        )

    def _post(self, route: Route, body: bytes) -> tuple[int, Any]:
        to = self._to
        connect = HTTPSConnection if to.scheme == "https" else HTTPConnection
        path = f"{to.prefix}/v1/sites/{quote(to.site, safe='')}/{route}"
        try:
            with closing(connect(to.host, to.port, timeout=TIMEOUT_S)) as connection:
                connection.request("POST", path, body, self._headers)
                response = connection.getresponse()
                return response.status, link.decoded(response.read(MAX_ANSWER_BYTES))
        except (OSError, HTTPException) as error:
            reason = getattr(error, "strerror", None) or str(error).strip()[:80]
            raise UnreachableError(f"Cannot reach {to.address}: {reason}.") from error
