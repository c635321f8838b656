"""Starting the demo, in a folder that goes when it ends."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from wayfix.server import running
from wayfix.server.demo import office, routes
from wayfix.server.demo.simulation import Simulation
from wayfix.server.service import tokens
from wayfix.server.service.service import Service
from wayfix.server.settings import Settings
from wayfix.server.storage.database import FILE_NAME, sqlite_url
from wayfix.simulate.building import Building

ROOMS_PER_SIDE = 5
ADAPT_EVERY_S = 15


def serve(port: int, seed: int, on_ready: Callable[[str], object]) -> None:
    """Run until stopped. Once there is a model, `on_ready` gets a sign-in link of its own."""
    building, urls = Building.office(ROOMS_PER_SIDE, seed=seed), list[str]()
    simulation = Simulation(building, seed)

    async def live(service: Service) -> None:
        while not await service.atlas.model((await office.enter(service)).site):
            await asyncio.sleep(0.1)
        code = await service.database.change(tokens.new_signin)
        on_ready(f"{urls[0]}/#signin={code}")
        await simulation.run(service)

    @asynccontextmanager
    async def companion(app: FastAPI) -> AsyncIterator[None]:
        app.state.demo = simulation
        app.include_router(routes.router)
        await office.set_up(app.state.service, building, seed)
        task = asyncio.create_task(live(app.state.service))
        try:
            yield
        finally:
            task.cancel()

    with tempfile.TemporaryDirectory(prefix="wayfix-demo-") as folder:
        settings = Settings(
            sqlite_url(Path(folder, FILE_NAME)), port=port, adapt_every_s=ADAPT_EVERY_S
        )
        running.serve(settings, companions=(companion,), announce=urls.append)
