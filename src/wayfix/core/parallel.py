"""Running independent jobs on all cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_lock = threading.Lock()
_limits: list[Any] = []  # One entry per run under way; they share the first one's limit.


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
