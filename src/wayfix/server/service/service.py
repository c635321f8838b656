"""The service as one object per process, with its door."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from wayfix.core.parallel import one_thread_per_product
from wayfix.server.maintenance.scheduler import Scheduler
from wayfix.server.monitoring import log
from wayfix.server.refusals import Forbidden, NotFound, Unauthorised, Unavailable
from wayfix.server.service import devices, sites, tokens
from wayfix.server.service.access import Caller, Grant, Rates, Right
from wayfix.server.service.atlas import Atlas
from wayfix.server.service.batching import Batcher
from wayfix.server.service.fleeting import Fleeting
from wayfix.server.service.live import Live, Update
from wayfix.server.service.locating import Locating
from wayfix.server.service.surveying import Surveying
from wayfix.server.settings import Settings
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow, find_site, name_key

STALE_S = 1.0  # How long another process's change to a token, a site or a model may go unseen.
EXPIRE_EVERY_S = 10.0
THREADS = 32
NO_TOKEN = "This needs a valid token, as in Authorization: Bearer TOKEN."
BAD_TOKEN = "This needs a valid token. That one is mistyped, revoked, or another server's."


class Service:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings, self.database = settings, database
        self.atlas, self.live, self.surveying = Atlas(database), Live(database), Surveying()
        self.locating = Locating(database, self.atlas, settings.max_devices)
        self._scheduler = Scheduler(settings, database, self._on_built)
        self._rates = Rates(settings)
        lookups = Batcher[str, Grant | None](
            "token", lambda given: database.read(lambda c: tokens.grants(c, given))
        )
        self._grants = Fleeting(STALE_S, lookups.submit)
        self._sites = Fleeting[str, AnyRow | None](
            STALE_S, lambda name: database.ask(lambda c: find_site(c, name))
        )

    async def grant(self, token: str | None, *, is_request: bool = True) -> Grant:
        """What a token stands for. A request counts against its rate."""
        grant = await self._grants.get(token) if token and tokens.TOKEN.fullmatch(token) else None
        if grant is None:
            raise Unauthorised(BAD_TOKEN if token else NO_TOKEN)
        if is_request:
            self._rates.spend(grant)
        return grant

    async def enter(self, grant: Grant, site_name: str, right: Right) -> Caller:
        """Every call about a site begins here."""
        grant.require(right)
        key = name_key(site_name)
        if grant.site is not None and name_key(grant.site) != key:
            raise Forbidden("This token is for another site.")
        site = await self._sites.get(key) if key.isprintable() else None
        if site is None or grant.site_id not in (None, site.id):
            raise NotFound("There is no such site.")
        return Caller(grant, site, self.database, self.changed)

    async def follow(
        self, caller: Caller, token: str, device: str | None = None
    ) -> AsyncGenerator[Update, None]:
        """The live stream, for as long as the token lives."""
        return await self.live.follow(caller, lambda: self.grant(token, is_request=False), device)

    async def describe(self, site_name: str) -> sites.Site:
        """A site as it is now. This process then locates with the version that it names."""
        self._sites.clear()
        site = await self._sites.get(name_key(site_name))
        if not (site and (found := await self.database.ask(lambda c: sites.described(c, site.id)))):
            raise NotFound("There is no such site.")
        self._sites.clear()  # A build may have ended since that row was read.
        await self.atlas.catch_up(site.id)
        return found[0]

    def changed(self) -> None:
        """Let this process see its own change at once."""
        self._sites.clear()
        self._grants.clear()
        self._scheduler.wake()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        with one_thread_per_product():
            if default := await self._sites.get("default"):
                await self.atlas.model(default)
            chores = [
                asyncio.create_task(_repeat(self._scheduler.turn, 0)),
                asyncio.create_task(_repeat(self.atlas.refresh, STALE_S)),
                asyncio.create_task(_repeat(lambda: devices.expire(self.database), EXPIRE_EVERY_S)),
            ]
            try:
                yield
            finally:
                for chore in chores:
                    chore.cancel()
                with suppress(Unavailable):
                    await self._scheduler.stop()

    async def _on_built(self) -> None:
        self._sites.clear()
        await self.atlas.refresh()


async def _repeat(chore: Callable[[], Awaitable[object]], pause_s: float) -> None:
    while True:
        try:
            await chore()
        except (Unavailable, NotFound):  # Already logged, or a site that was just deleted.
            await asyncio.sleep(STALE_S)
        except Exception:
            log.exception("chore failed")
            await asyncio.sleep(EXPIRE_EVERY_S)
        await asyncio.sleep(pause_s)
