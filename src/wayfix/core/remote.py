"""Running jobs on a Dask cluster."""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from itertools import islice
from typing import Any

from wayfix.core.errors import InputError, collected_notes, notes
from wayfix.core.parallel import Job, Result, one_thread_per_product
from wayfix.core.progress import Progress, silent

try:
    import dask
    import distributed
    from distributed.comm.core import CommClosedError, connect
    from distributed.protocol.pickle import dumps  # Also packs what a notebook defines.
except ImportError as error:
    raise InputError(
        'A cluster needs Dask. In wayfix\'s clone: pip install ".[cluster]".'
    ) from error

ANSWER_S = 10  # A scheduler that is silent for this long is taken to be absent.
JOBS_PER_THREAD = 2  # The scheduler holds a copy of each job under way, so send few ahead.


@contextmanager
def connected(address: str) -> Iterator[Remote]:
    try:
        with ThreadPoolExecutor(1) as pool:  # This thread may have an event loop, as in Jupyter.
            pool.submit(asyncio.run, _greet(address)).result()
        client = distributed.Client(address, timeout=ANSWER_S, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://10.0.0.5:8786."
        ) from error
    # Dask advises scattering large data instead, but scattered data die with their worker.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        yield Remote(client, address)


async def _greet(address: str) -> None:
    """Dask's client would wait for ever on a port that accepts and then says nothing."""
    security = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(ANSWER_S):
        await (await connect(address, **security)).close()


class Remote:
    """Work and jobs travel as bytes, in which Dask does not look for tasks of its own."""

    def __init__(self, client: distributed.Client, address: str) -> None:
        self._client: Any = client
        self._address = address

    def run(
        self, work: Callable[[Job, Progress], Result], jobs: Sequence[Job], step: Progress
    ) -> list[Result]:
        try:
            results = dict(self._finished(work, jobs, step))
        except distributed.KilledWorker as error:
            raise InputError(
                f"One job ended several workers of {self._address} in a row. Give each more memory."
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise InputError(f"The scheduler at {self._address} stopped answering.") from error
        return [results[index] for index in range(len(jobs))]

    def _finished(
        self, work: Callable[[Job, Progress], Result], jobs: Sequence[Job], step: Progress
    ) -> Iterator[tuple[int, Result]]:
        if not self._n_threads():
            notes.warning(f"Waiting for a worker to join {self._address}.")
        ours = version("wayfix")
        shared = self._client.submit(_unpickled, dumps(work), ours, pure=False)
        finishing = distributed.as_completed(loop=self._client.loop)
        waiting, running = enumerate(jobs), dict[Any, int]()
        while True:
            room = JOBS_PER_THREAD * max(self._n_threads(), 1) - len(running)
            for index, job in islice(waiting, max(room, 0)):
                future = self._client.submit(_run, shared, dumps(job), ours, pure=False)
                running[future] = index
                finishing.add(future)
            if not running:
                return
            future = next(finishing)
            result, remarks = future.result()
            for remark in remarks:
                notes.warning(remark)
            step(1)
            yield running.pop(future), result

    def _n_threads(self) -> int:
        return sum(self._client.nthreads().values())


def _unpickled(data: bytes, senders_version: str) -> Any:
    if (ours := version("wayfix")) != senders_version:
        raise InputError(f"A worker has wayfix {ours}; install {senders_version} there too.")
    return pickle.loads(data)


def _run(
    work: Callable[[Any, Progress], Result], job: bytes, senders_version: str
) -> tuple[Result, list[str]]:
    """On a worker: the result, and the notes that the user would have seen at home."""
    with collected_notes() as remarks, one_thread_per_product():
        return work(_unpickled(job, senders_version), silent), remarks
