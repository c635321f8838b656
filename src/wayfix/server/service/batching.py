"""Doing many callers' work in one go, on a thread: one matrix product, one commit."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent import futures
from typing import Generic, NamedTuple, TypeVar

from wayfix.server.monitoring import WAIT
from wayfix.server.refusals import Unavailable
from wayfix.server.settings import MAX_WAITING_SCANS

BATCH_SIZE = 500
LEAST_TO_PAUSE_FOR, PAUSE_S = 8, 0.03

_threads = futures.ThreadPoolExecutor(32)

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Waiting(NamedTuple, Generic[Item, Result]):
    item: Item
    size: int
    since_s: float
    future: asyncio.Future[Result]


class _Lane(deque[_Waiting[Item, Result]]):
    size = 0
    task: asyncio.Task[None]


class Batcher(Generic[Item, Result]):
    """Nothing waits for a batch to fill: a batch is what arrived while the last one ran.

    `work` gives a result or an error per item. A lane runs one batch at a time, in order. If the
    work `is_computing` rather than waiting, the event loop pauses briefly for a large batch.
    """

    def __init__(
        self,
        name: str,
        work: Callable[[list[Item]], Sequence[Result | Exception]],
        *,
        is_computing: bool = False,
    ) -> None:
        self._work, self._is_computing, self._wait = work, is_computing, WAIT.labels(name)
        self._lanes: dict[Hashable, _Lane[Item, Result]] = {}

    def submit(self, item: Item, size: int = 1, key: Hashable = None) -> asyncio.Future[Result]:
        loop = asyncio.get_running_loop()
        if (lane := self._lanes.get(key)) is None:
            lane = self._lanes[key] = _Lane()
            lane.task = loop.create_task(self._drain(key, lane))
        if lane.size >= MAX_WAITING_SCANS:
            raise Unavailable("The server is overloaded. Try again.")
        lane.size += size
        lane.append(_Waiting(item, size, time.monotonic(), loop.create_future()))
        return lane[-1].future

    async def _drain(self, key: Hashable, lane: _Lane[Item, Result]) -> None:
        while lane:
            await _gather(lane)
            batch, size = [], 0
            while lane and size < BATCH_SIZE:
                batch.append(lane.popleft())
                size += batch[-1].size
            lane.size -= size
            try:
                results = await self._run([each.item for each in batch])
            except Exception as error:
                results = [error] * len(batch)
            self._wait.observe(time.monotonic() - batch[0].since_s)
            for each, result in zip(batch, results, strict=True):
                if each.future.cancelled():
                    continue
                if isinstance(result, Exception):
                    each.future.set_exception(result)
                else:
                    each.future.set_result(result)
        del self._lanes[key]

    async def _run(self, items: list[Item]) -> Sequence[Result | Exception]:
        running = _threads.submit(self._work, items)
        if self._is_computing and len(items) >= LEAST_TO_PAUSE_FOR:
            # Two busy threads that pass the interpreter's lock to and fro cost a third more.
            futures.wait([running], PAUSE_S)
        return running.result() if running.done() else await asyncio.wrap_future(running)


async def _gather(lane: _Lane[Item, Result]) -> None:
    """Let the requests that have already reached the sockets join in."""
    n_quiet_turns = 0
    while n_quiet_turns < 3 and lane.size < BATCH_SIZE:
        before = lane.size
        await asyncio.sleep(0)
        n_quiet_turns = n_quiet_turns + 1 if lane.size == before else 0
