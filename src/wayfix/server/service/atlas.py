"""The models and layouts that this process has in memory."""

import asyncio
from typing import NamedTuple

from sqlalchemy import select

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
        self._models: dict[int, Held] = {}
        self._layouts: dict[int, Layout] = {}
        self._loading = asyncio.Lock()

    async def model(self, site: AnyRow) -> Held | None:
        if site.id not in self._models and site.model_version:
            await self.refresh(site.id)
        return self._models.get(site.id)

    async def layout(self, site: AnyRow) -> Layout:
        layout = self._layouts.get(site.id)
        if not layout or layout.stamp != (site.floor_edits, site.pin):
            layout = self._layouts[site.id] = await self._database.ask(lambda c: Layout(c, site))
        return layout

    async def refresh(self, wanted_site_id: int | None = None) -> None:
        """Swap in the active version of each model in memory, and of the one wanted."""
        async with self._loading:
            if wanted_site_id in self._models or not (self._models or wanted_site_id):
                return
            query = select(sites.c.id, sites.c.model_version)
            active = dict(await self._database.ask(lambda c: c.execute(query).all()))
            for site_id in [wanted_site_id] if wanted_site_id else list(self._models):
                held, version = self._models.get(site_id), active.get(site_id)
                if version is None:
                    self._models.pop(site_id, None)
                elif not held or held.version != version:
                    await asyncio.to_thread(self._load, site_id, version)
            self._layouts = {key: kept for key, kept in self._layouts.items() if key in active}

    def _load(self, site_id: int, version: int) -> None:
        if file := self._database.read(lambda c: model_file(c, site_id, version)):
            model = Model.from_bytes(file)
            model.locate_levels([dict.fromkeys(model.ap_ids[:3], -60.0)])  # Builds its indexes.
            self._models[site_id] = Held(version, model)
            record("model loaded", site_id=site_id, version=version)
