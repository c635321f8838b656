"""The main job: scans in, tracked fixes out, and both into the history."""

import asyncio
import time
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection

from wayfix.core.arrays import blocks
from wayfix.core.fixes import Fix
from wayfix.model.model import Model
from wayfix.server.monitoring import LOCATED
from wayfix.server.refusals import Conflict
from wayfix.server.service.access import Caller
from wayfix.server.service.atlas import Atlas
from wayfix.server.service.batching import BATCH_SIZE, Batcher
from wayfix.server.service.layout import ELSEWHERE, NOTHING_HEARD, NOTHING_LEARNED, Layout
from wayfix.server.service.ledger import Arrival, Ledger
from wayfix.server.service.messages import Scan
from wayfix.server.storage.database import Database
from wayfix.server.storage.sites import AnyRow, lock_site
from wayfix.tracking.track import steadied

FIRST_MODEL_WAIT_S = 10.0

Answer = dict[str, Any]


class _Request(NamedTuple):
    site: AnyRow
    model: Model | None
    layout: Layout
    arrivals: list[Arrival]


class Locating:
    def __init__(self, database: Database, atlas: Atlas, max_devices: int) -> None:
        self._database, self._atlas, self._max_devices = database, atlas, max_devices
        self._batcher = Batcher[_Request, list[Answer]]("locate", self._work, is_computing=True)

    async def locate(
        self, caller: Caller, scans: Sequence[Scan], *, patient: bool = True
    ) -> list[Answer]:
        """A fix per scan, once they are stored. If `patient`, wait for a first model under way."""
        site, now_s = caller.site, time.time()
        arrivals = [Arrival.of(s, caller.grant.speaking_for(s.device), now_s) for s in scans]
        held = await self._atlas.model(site)
        while patient and not held and time.time() < (site.build_at_s or 0) + FIRST_MODEL_WAIT_S:
            await asyncio.sleep(0.1)
            held = await self._atlas.model(site)
        model, layout, answers = held.model if held else None, await self._atlas.layout(site), []
        for rows in blocks(len(arrivals), BATCH_SIZE):  # Others get their turn in between.
            request = _Request(site, model, layout, arrivals[rows])
            answers += await self._batcher.submit(request, len(request.arrivals), site.id)
        return answers

    def _work(self, requests: list[_Request]) -> list[list[Answer] | Exception]:
        site, model, layout, _ = requests[-1]
        everyone = list(chain.from_iterable(request.arrivals for request in requests))
        levels = [arrival.levels for arrival in everyone]
        seen = model.locate_levels(levels) if model else [Fix()] * len(levels)

        def store(connection: Connection) -> list[list[Answer] | Exception]:
            ledger = Ledger(connection, lock_site(connection, site.id), everyone)
            admitted = [ledger.admits(r.arrivals, self._max_devices) for r in requests]
            fixes, steps = iter(seen), []
            for request, is_admitted in zip(requests, admitted, strict=True):
                ours = list(zip(request.arrivals, fixes, strict=False))
                steps += [ledger.step(*each) for each in ours] if is_admitted else []
            tracks = [step.track for step in steps]
            tracks = steadied(tracks, model.locate_levels) if model else tracks
            notes = [_note(model, step.arrival) for step in steps]
            answers = layout.answers([track.fix for track in tracks], notes)
            ledger.write(steps, tracks, answers)
            refusal = Conflict(
                f"This site has its limit of {self._max_devices:,} devices. Erase some, or raise "
                "--max-devices."
            )
            rest = iter(answers)
            return [
                list(islice(rest, len(request.arrivals))) if is_admitted else refusal
                for request, is_admitted in zip(requests, admitted, strict=True)
            ]

        results = self._database.write(store, synced=False)
        n_known = sum(fix.known for fix in seen)
        LOCATED.labels(site.name, "true").inc(n_known)
        LOCATED.labels(site.name, "false").inc(len(seen) - n_known)
        return results


def _note(model: Model | None, arrival: Arrival) -> str:
    return (ELSEWHERE if arrival.levels else NOTHING_HEARD) if model else NOTHING_LEARNED
