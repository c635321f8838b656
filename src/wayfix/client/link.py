"""What a way to the server offers, and the three ways in which sending can fail."""

import json
from typing import Any, Literal, Protocol, TypeAlias

from wayfix.core.errors import InputError

Route: TypeAlias = Literal["locate", "survey"]
Message: TypeAlias = dict[str, Any]


class Link(Protocol):
    batch_size: int

    def send(self, route: Route, scans: list[Message]) -> list[Message]:
        """One answer for each scan: its fix, or `{"stored": true}`."""


class UnreachableError(InputError):
    """The same scans may get through later."""


class BusyError(UnreachableError):
    """The server is well, and asks for a slower pace."""


class DeniedError(InputError):
    """The token or the site is wrong; the scans are not."""


class RejectedError(InputError):
    """One of the scans will never be taken."""


def encoded(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def decoded(data: bytes) -> Any:
    """None for what is not JSON, such as a hotel's login page."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def is_answer(route: Route, value: object) -> bool:
    return isinstance(value, dict) and ("known" if route == "locate" else "stored") in value


def failure(status: int, complaint: str) -> InputError:
    """What one of the server's own errors means for the scans."""
    if status in (400, 413, 422):
        return RejectedError(complaint)
    if status == 429:
        return BusyError(complaint)
    return DeniedError(complaint) if status in (401, 403, 404) else UnreachableError(complaint)
