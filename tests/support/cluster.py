"""A real Dask scheduler and workers on loopback, each a process of its own."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.ports import free_port
from support.waiting import until


class Cluster:
    def __init__(self, log):
        self.address, self.workers, self._log = f"tcp://127.0.0.1:{free_port()}", [], log
        options = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._start("scheduler", "--host", self.address, *options)
        until(lambda: "Scheduler at" in Path(log.name).read_text())

    def add_worker(self):
        """It runs one job at a time, and may import what is under tests/support."""
        options = ["--no-nanny", "--nthreads", "1", "--no-dashboard", "--host", "127.0.0.1"]
        options += ["--dashboard-address", "127.0.0.1:0"]
        self.workers.append(self._start("worker", self.address, *options))

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments]
        folder = Path(__file__).parents[1]
        return subprocess.Popen(command, cwd=folder, stdout=self._log, stderr=self._log)


@contextmanager
def running_cluster(folder, n_workers=2):
    with (folder / "dask.log").open("w") as log:
        cluster = Cluster(log)
        try:
            for _ in range(n_workers):
                cluster.add_worker()
            yield cluster
        finally:
            for process in (*cluster.workers, cluster.scheduler):
                process.kill()
                process.wait()
