"""People who walk and send scans, and how far the server's answers are from the truth."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from wayfix.core.errors import InputError
from wayfix.server.demo import office
from wayfix.server.service.messages import Scan
from wayfix.server.service.service import Service
from wayfix.simulate.building import Building
from wayfix.simulate.crowd import Crowd

N_PEOPLE, INTERVAL_S = 30, 1.0
REPLACED_ONE_IN = 3
AVERAGED_STEPS, KEPT_STEPS = 5, 300


class Measurement(BaseModel):
    time: float
    error: float


class Status(BaseModel):
    """Errors are metres from the simulated truth: the mean of five seconds' known fixes."""

    site: str
    replaced: int
    routers: int
    mean_error: float | None
    errors: list[Measurement]


class Simulation:
    def __init__(self, building: Building, seed: int) -> None:
        self._building = self._surveyed = building
        self._crowd = Crowd(building, N_PEOPLE, INTERVAL_S, seed)
        self._rng = np.random.default_rng([seed, 5])
        self._latest_m = deque[float](maxlen=AVERAGED_STEPS)
        self._errors = deque[Measurement](maxlen=KEPT_STEPS)

    @property
    def status(self) -> Status:
        return Status(
            site=office.SITE_NAME,
            replaced=len(set(self._building.routers) - set(self._surveyed.routers)),
            routers=len(self._building.routers),
            mean_error=self._errors[-1].error if self._errors else None,
            errors=list(self._errors),
        )

    def replace_routers(self) -> None:
        """Those of the west wing, and later their successors: some surveyed ones must remain."""
        from_west = np.argsort([router.x_m for router in self._surveyed.routers]).tolist()
        chosen = from_west[: len(from_west) // REPLACED_ONE_IN]
        self._building = self._building.with_replaced(chosen, int(self._rng.integers(2**32)))

    async def run(self, service: Service) -> None:
        while True:
            with suppress(InputError):  # The visitor is an admin, and may even delete the site.
                await self._step(service)
            await asyncio.sleep(INTERVAL_S - time.monotonic() % INTERVAL_S)

    async def _step(self, service: Service) -> None:
        now_s = time.time()
        truth = await asyncio.to_thread(self._crowd.step, self._building, now_s)
        scans = [
            Scan.model_construct(wifi=truth.as_dict(row), device=name)
            for row, name in enumerate(truth.device)
        ]
        fixes = await service.locating.locate(await office.enter(service), scans)
        xy_m = np.array([(fix["x"], fix["y"]) for fix in fixes], float)
        errors_m = np.linalg.norm(xy_m - truth.xy_m, axis=1)
        if np.isfinite(errors_m).any():
            self._latest_m.append(float(np.nanmean(errors_m)))
            self._errors.append(Measurement(time=now_s, error=round(fmean(self._latest_m), 2)))
