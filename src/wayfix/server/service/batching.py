"""Doing many callers' work in one go, on a thread: one matrix product, one commit."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from wayfix.server.monitoring import WAIT
from wayfix.server.refusals import Unavailable
from wayfix.server.settings import MAX_WAITING_SCANS

BATCH_SIZE = 500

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

    `work` gives a result or an error per item. A lane runs one batch at a time, in order.
    """

    def __init__(
        self, name: str, work: Callable[[list[Item]], Sequence[Result | Exception]]
    ) -> None:
        self._work, self._wait = work, WAIT.labels(name)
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
            batch, size = [], 0
            while lane and size < BATCH_SIZE:
                batch.append(lane.popleft())
                size += batch[-1].size
            lane.size -= size
            try:
                results = await asyncio.to_thread(self._work, [each.item for each in batch])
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
