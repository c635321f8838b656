"""Running independent jobs on all cores, or on a cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from wayfix.core.progress import Progress, share, silent

if TYPE_CHECKING:
    from wayfix.core.remote import Remote

Job = TypeVar("Job")
Result = TypeVar("Result")

_lock = threading.Lock()
_limits: list[Any] = []  # One entry per run under way; they share the first one's limit.
_remote: "ContextVar[Remote | None]" = ContextVar("remote", default=None)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Within this block, `fit`, `adapt` and the studies run on a Dask cluster.

    `address` is its scheduler's, such as "tcp://10.0.0.5:8786"; None stays on this computer.
    The results are the same either way. Other threads are not affected.
    """
    if address is None:
        yield
        return
    from wayfix.core.remote import connected

    with connected(address) as remote:
        token = _remote.set(remote)
        try:
            yield
        finally:
            _remote.reset(token)


def spread(
    work: Callable[[Job, Progress], Result],
    jobs: Sequence[Job],
    progress: Progress = silent,
    *,
    threads: bool = True,
) -> list[Result]:
    """The results in order: from the cluster if there is one, else from threads or in turn.

    `work`, the jobs and the results must pickle, and a job may be run twice if a worker dies.
    `work` travels once to each worker, so what all jobs share belongs in a `partial`.
    """
    step = share(progress, 1 / max(len(jobs), 1))
    if remote := _remote.get():
        return remote.run(work, jobs, step)
    if threads:
        return run_all(lambda job: work(job, step), jobs)
    return [work(job, step) for job in jobs]


def run_all(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The results in order, from as many threads as the linear algebra library may use."""
    if len(jobs) < 2:
        return [work(job) for job in jobs]
    from multiprocessing.pool import ThreadPool  # Unlike an executor, it yields to Ctrl-C at once.

    with one_thread_per_product() as n_threads, ThreadPool(min(n_threads, len(jobs))) as pool:
        return pool.map(work, jobs, chunksize=1)


@contextmanager
def one_thread_per_product() -> Iterator[int]:
    """Multiply matrices on the calling thread only, and yield how many threads were allowed.

    At our sizes that is faster, and the result does not depend on the number of cores.
    """
    from threadpoolctl import threadpool_limits

    with _lock:
        limit = _limits[0] if _limits else threadpool_limits(1, "blas")
        _limits.append(limit)
    try:
        yield limit.get_original_num_threads()["blas"] or 1
    finally:
        with _lock:
            _limits.pop()
            if not _limits:
                limit.restore_original_limits()
