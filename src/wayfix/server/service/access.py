"""Who may do what."""

from __future__ import annotations

import time
from collections.abc import Callable
from enum import Enum, StrEnum
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection

from wayfix.server.refusals import Forbidden, TooFast
from wayfix.server.settings import Settings
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow, lock_site, name_key

BURST_S = 20  # A token that was idle may spend this many seconds of its rate at once.

Result = TypeVar("Result")


class Role(StrEnum):
    DEVICE = "device"
    SURVEYOR = "surveyor"
    VIEWER = "viewer"
    ADMIN = "admin"


class Right(Enum):
    """What it is called in a refusal, the roles that have it, and those that do if bound."""

    LOCATE = "send scans", {Role.DEVICE, Role.SURVEYOR}, {Role.DEVICE, Role.SURVEYOR}
    SURVEY = "change the survey", {Role.SURVEYOR}, {Role.SURVEYOR}
    READ_MAP = "read the map", {Role.SURVEYOR, Role.VIEWER}, {Role.SURVEYOR, Role.VIEWER}
    WATCH = "see where devices are", {Role.VIEWER}, {Role.DEVICE, Role.SURVEYOR, Role.VIEWER}
    ERASE = "erase a device", frozenset[Role](), {Role.DEVICE, Role.SURVEYOR}
    MANAGE = "manage the site", frozenset[Role](), frozenset[Role]()

    def __init__(self, deed: str, unbound: set[Role], bound: set[Role]) -> None:
        self.deed, self.unbound, self.bound = deed, {Role.ADMIN, *unbound}, bound


class Grant(NamedTuple):
    """What a token stands for. Without a site it holds for all; with a device, for that alone."""

    id: int
    role: Role
    site_id: int | None
    site: str | None
    device: str | None

    def may(self, right: Right) -> bool:
        return self.role in (right.bound if self.device else right.unbound)

    def require(self, right: Right) -> None:
        if not self.may(right):
            raise Forbidden(f"A token with the role {self.role} may not {right.deed}.")

    def require_all_sites(self, right: Right) -> None:
        self.require(right)
        if self.site_id is not None or self.device:
            raise Forbidden("This needs a token for all sites: wayfix token create --site '*'.")

    def speaking_for(self, device: str | None) -> str | None:
        """The device that a request is about. A bound token need not name its own."""
        if self.device and device and name_key(device) != name_key(self.device):
            raise Forbidden("This token belongs to another device.")
        return self.device or device


class Caller(NamedTuple):
    """A token that was let into a site. `site` is its row, at most a second old."""

    grant: Grant
    site: AnyRow
    database: Database
    on_change: Callable[[], None]

    async def change(self, work: Callable[[Connection, AnyRow], Result]) -> Result:
        """Run `work` in a synced transaction, on the site as it is now, locked."""
        result = await self.database.change(lambda c: work(c, lock_site(c, self.site.id)))
        self.on_change()
        return result


class Rates:
    """A bucket of requests per token."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._full_at_s: dict[int, float] = {}

    def spend(self, grant: Grant) -> None:
        rate = self._settings.device_rate if grant.device else self._settings.gateway_rate
        now_s = time.monotonic()
        full_at_s = max(self._full_at_s.get(grant.id, 0), now_s) + 1 / rate
        if full_at_s > now_s + max(BURST_S, 1.5 / rate):
            raise TooFast(f"This token may send {rate:,g} requests a second. Slow down, or batch.")
        self._full_at_s[grant.id] = full_at_s
