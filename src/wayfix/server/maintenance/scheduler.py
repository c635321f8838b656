"""Which site needs a build, and running it in a process of its own under the site's lease."""

import asyncio
import logging
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import orjson
from sqlalchemy import ColumnElement, Connection, case, select

from wayfix.server.monitoring import BUILDS, record
from wayfix.server.refusals import Unavailable
from wayfix.server.settings import Settings
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import new_id, sites

POLL_S = 0.5
LEASE_S, RENEW_S = 12.0, 3.0
LEAST_NEW_SCANS = 400  # Fewer are not worth a look.
RETRY_S = 300.0
BUILDS_AT_ONCE = 2  # So that a campus does not keep a flat waiting.
CRASHED = "The last build stopped early; the server may be short of memory or disk. See its log."


class Scheduler:
    def __init__(
        self, settings: Settings, database: Database, on_built: Callable[[], Awaitable[None]]
    ) -> None:
        self._settings, self._database, self._on_built = settings, database, on_built
        self._woken = asyncio.Event()
        self._builds: set[asyncio.Task[None]] = set()

    def wake(self) -> None:
        self._woken.set()

    async def turn(self) -> None:
        """Wait a moment, then start a build if one is due."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), POLL_S)
        self._woken.clear()
        if len(self._builds) >= BUILDS_AT_ONCE:
            return
        first = case((sites.c.build_at_s.is_(None), 1), else_=0), sites.c.looked_s
        query = select(sites.c.id).where(self._is_due()).order_by(*first).limit(1)
        site_id = await self._database.ask(lambda connection: connection.scalar(query))
        if site_id and (site := await self._database.change(lambda c: self._lease(c, site_id))):
            self._builds.add(build := asyncio.create_task(self._build(site)))
            build.add_done_callback(self._builds.discard)
        await asyncio.sleep(0.05)  # A stream of survey scans must not keep this spinning.

    async def stop(self) -> None:
        for build in self._builds:
            build.cancel()
        await asyncio.gather(*self._builds, return_exceptions=True)

    def _is_due(self) -> ColumnElement[bool]:
        now_s = time.time()
        has_news = (
            sites.c.model_version.is_not(None)
            & ~sites.c.paused
            & (sites.c.sequence - sites.c.looked_sequence >= LEAST_NEW_SCANS)
            & (sites.c.looked_s <= now_s - self._settings.adapt_every_s)
        )
        is_wanted = (sites.c.build_at_s <= now_s) | (sites.c.looked_s == 0) | has_news
        return is_wanted & (sites.c.lease_until_s < now_s)

    def _lease(self, connection: Connection, site_id: int) -> AnyRow | None:
        taken = sites.update().values(lease_holder=new_id(), lease_until_s=time.time() + LEASE_S)
        taken = taken.where(sites.c.id == site_id, self._is_due())
        return connection.execute(taken.returning(sites)).first()

    async def _if_ours(self, site: AnyRow, **values: object) -> None:
        ours = sites.c.id == site.id, sites.c.lease_holder == site.lease_holder
        with suppress(Unavailable):  # Then the lease runs out, and the build's result is refused.
            await self._database.change(
                lambda c: c.execute(sites.update().where(*ours).values(values))
            )

    async def _build(self, site: AnyRow) -> None:
        record("build started", site=site.name)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "wayfix.server.maintenance.build"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
        )
        assert process.stdin
        assert process.stdout
        started_s, ending = time.monotonic(), asyncio.ensure_future(process.wait())
        try:
            # Not as arguments, where every user of the machine could read a password.
            process.stdin.write(orjson.dumps([self._settings.database, site.id, site.lease_holder]))
            process.stdin.write(b"\n")
            while not (await asyncio.wait([ending], timeout=RENEW_S))[0]:
                await self._if_ours(site, lease_until_s=time.time() + LEASE_S)
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                process.kill()
            await ending
            await self._if_ours(site, lease_holder=None, lease_until_s=0)
            raise
        process.stdin.close()
        outcome = (await process.stdout.read()).decode().strip() or "crashed"
        if outcome in ("crashed", "interrupted"):
            problem, rest_s = (CRASHED, RETRY_S) if outcome == "crashed" else (None, RENEW_S)
            await self._if_ours(
                site, lease_holder=None, lease_until_s=time.time() + rest_s, problem=problem
            )
        BUILDS.labels(site.name, outcome).inc()
        seconds = round(time.monotonic() - started_s, 1)
        level = logging.ERROR if outcome == "crashed" else logging.INFO
        record("build ended", level, site=site.name, outcome=outcome, seconds=seconds)
        with suppress(Unavailable):
            await self._on_built()
