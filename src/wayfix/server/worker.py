"""One worker process: its service, its adapters, and its end."""

import gc
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TypeAlias

from fastapi import FastAPI

from wayfix.server import udp
from wayfix.server.http.app import create_app
from wayfix.server.monitoring import record, start_logging
from wayfix.server.mqtt import bridge
from wayfix.server.service.service import Service
from wayfix.server.settings import Settings
from wayfix.server.storage.database import Database

GRACE_S = 10  # For requests under way at shutdown.

# Something that runs beside the routes in each worker, for as long as the server does.
Companion: TypeAlias = Callable[[FastAPI], AbstractAsyncContextManager[object]]


def worker_app(settings: Settings, companions: tuple[Companion, ...]) -> FastAPI:
    start_logging()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_exit_after, args=[parent], daemon=True).start()
    service = Service(settings, Database(settings.database))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.callback(service.database.close)
            await stack.enter_async_context(service.running())
            for companion in companions:
                await stack.enter_async_context(companion(app))
            _end_streams_at_shutdown(service)
            gc.freeze()  # Or each full collection would walk every imported module, for 50 ms.
            gc.set_threshold(50_000)  # A batch makes thousands of tuples, and no cycles.
            record("ready")
            yield
        record("stopped")

    return create_app(service, lifespan)


def with_udp(bound: socket.socket, app: FastAPI) -> AbstractAsyncContextManager[None]:
    return udp.listening(app.state.service, bound)


def with_mqtt(app: FastAPI) -> AbstractAsyncContextManager[None]:
    return bridge.bridging(app.state.service)


def _end_streams_at_shutdown(service: Service) -> None:
    """Uvicorn waits for responses to end before it tells the app, and a live stream never does."""

    def on_signal(uvicorns: Callable[..., object], *args: object) -> None:
        service.live.is_closing = True
        uvicorns(*args)
        # A database that has gone silent would hold its threads, and so the process, for ever.
        last_resort = threading.Timer(2 * GRACE_S, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()

    for stop in (signal.SIGINT, signal.SIGTERM):
        if callable(handler := signal.getsignal(stop)):
            signal.signal(stop, partial(on_signal, handler))


def _exit_after(parent: multiprocessing.process.BaseProcess) -> None:
    parent.join()
    os._exit(1)
