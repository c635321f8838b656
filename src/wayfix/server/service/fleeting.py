"""A cache so short-lived that no process need tell another what it changed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Fleeting(Generic[Key, Value]):
    """Callers of one key share one fetch. A None or an error is not kept."""

    def __init__(self, lifetime_s: float, fetch: Callable[[Key], Awaitable[Value]]) -> None:
        self._lifetime_s, self._fetch, self._until_s = lifetime_s, fetch, 0.0
        self._fetches: dict[Key, asyncio.Future[Value]] = {}

    async def get(self, key: Key) -> Value:
        if (now_s := time.monotonic()) > self._until_s:
            self._fetches = {k: fetch for k, fetch in self._fetches.items() if not fetch.done()}
            self._until_s = now_s + self._lifetime_s
        if (fetch := self._fetches.get(key)) is None:
            fetch = self._fetches[key] = asyncio.ensure_future(self._fetch(key))
            fetch.add_done_callback(lambda done: self._settle(key, done))
        return fetch.result() if fetch.done() else await asyncio.shield(fetch)

    def clear(self) -> None:
        self._fetches = {}

    def _settle(self, key: Key, done: asyncio.Future[Value]) -> None:
        if done.cancelled() or done.exception() or done.result() is None:
            self._fetches.pop(key, None)
