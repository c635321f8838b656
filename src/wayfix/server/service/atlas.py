"""The models and layouts that this process has in memory."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from wayfix.model.model import Model
from wayfix.server.monitoring import record
from wayfix.server.service.layout import Layout
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import sites
from wayfix.server.storage.versions import model_file


class Held(NamedTuple):
    version: int
    model: Model


class Atlas:
    """A site's model is loaded when first needed. A new version loads while the old one serves."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._models: dict[int, Held | None] = {}  # Of the sites that were asked for.
        self._layouts: dict[int, Layout] = {}
        self._loading = defaultdict[int, asyncio.Lock](asyncio.Lock)

    async def model(self, site: AnyRow) -> Held | None:
        if not self._models.setdefault(site.id, None) and site.model_version:
            await self.catch_up(site.id, unless_held=True)
        return self._models.get(site.id)

    async def layout(self, site: AnyRow) -> Layout:
        layout = self._layouts.get(site.id)
        if not layout or layout.stamp != (site.floor_edits, site.pin):
            layout = self._layouts[site.id] = await self._database.ask(lambda c: Layout(c, site))
        return layout

    async def refresh(self) -> None:
        """Follow what other processes did to the sites that were asked for."""
        if wanted := list(self._models):
            active = await self._active_versions()
            for site_id in wanted:
                if site_id not in active:
                    for kept in (self._models, self._layouts, self._loading):
                        kept.pop(site_id, None)
                elif active[site_id] != self._held_version(site_id):
                    await self.catch_up(site_id)

    async def catch_up(self, site_id: int, *, unless_held: bool = False) -> None:
        """Swap in a site's active version, if the site was asked for. No other site waits."""
        if site_id not in self._models:
            return
        async with self._loading[site_id]:
            if unless_held and self._held_version(site_id):
                return
            version = (await self._active_versions(sites.c.id == site_id)).get(site_id)
            if version is None:
                self._models[site_id] = None
            elif version != self._held_version(site_id):
                await asyncio.to_thread(self._load, site_id, version)

    def _held_version(self, site_id: int) -> int | None:
        return held.version if (held := self._models.get(site_id)) else None

    async def _active_versions(self, *conditions: ColumnElement[bool]) -> dict[int, int | None]:
        query = select(sites.c.id, sites.c.model_version).where(*conditions)
        return dict(await self._database.ask(lambda c: c.execute(query).all()))

    def _load(self, site_id: int, version: int) -> None:
        if file := self._database.read(lambda c: model_file(c, site_id, version)):
            model = Model.from_bytes(file)
            model.locate_levels([dict.fromkeys(model.ap_ids[:3], -60.0)])  # Builds its indexes.
            self._models[site_id] = Held(version, model)
            record("model loaded", site_id=site_id, version=version)
