"""A real `wayfix serve`, seen from outside."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil

from support.ports import free_port
from support.waiting import until

WAYFIX = (sys.executable, "-m", "wayfix")
TIMEOUT_S = 60


def with_limits(**limits):
    """A `prefix` that lowers limits in `settings`, for a server with one worker."""
    code = (
        f"import runpy, sys, wayfix.server.settings as settings; vars(settings).update({limits});"
        f"del sys.argv[1 : {1 + len(WAYFIX)}]; runpy.run_module('wayfix', run_name='__main__')"
    )
    return sys.executable, "-c", code


class Server:
    """Runs in its own process group, with its output in `folder`. `start` starts it.

    `command` replaces `serve`, `prefix` is a program to run it under, and `env` adds variables.
    """

    def __init__(
        self, folder, *arguments, database=None, data=None, command=("serve",), prefix=(), env=None
    ):
        self.data = Path(data or folder / "data")
        self.database = database
        # The options that lead another command to the same store.
        self.store = ["--data", str(self.data), *(["--database", database] if database else [])]
        self.process = self.url = self.udp = self.signin_url = None
        self._command = [*map(str, (*prefix, *WAYFIX, *command)), *self.store]
        self._arguments = list(map(str, arguments))
        self._env = os.environ | (env or {})
        self._output, self._log = folder / "stdout.txt", folder / "stderr.txt"
        self._port = free_port()
        self._clients = []

    def start(self, *, wait=True):
        """Start it, on the port that it had before."""
        ports = ["--port", str(self._port), "--udp-port", str(self._port)]
        with self._output.open("wb") as output, self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self._command, *ports, *self._arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
                env=self._env,
                start_new_session=True,
            )
        return self.ready() if wait else self

    def ready(self):
        """Wait until it answers."""
        self.udp = "127.0.0.1", int(until(lambda: self._printed(r"UDP at \S+:(\d+)\n")))
        self.url = self._printed(r"Serving at (\S+)\n")
        anyone = self.client()
        until(lambda: self._is_healthy(anyone))
        self.signin_url = self._printed(r"Sign in at (\S+)\n")
        return self

    def stop(self):
        """SIGTERM to the main process alone, as a service manager may send. The exit status."""
        self.process.terminate()
        return self.process.wait(TIMEOUT_S)

    def kill(self):
        """SIGKILL to all of its processes."""
        if self.processes():
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait(TIMEOUT_S)
        until(lambda: not self.processes())

    def close(self):
        for client in self._clients:
            client.close()
        if self.process:
            self.kill()

    def processes(self, running=""):
        """The living processes of its group whose command line holds `running`."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.NoSuchProcess, ProcessLookupError):
                is_ours = os.getpgid(process.pid) == self.process.pid
                is_alive = is_ours and process.status() != psutil.STATUS_ZOMBIE
                if is_alive and running in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def builds(self):
        """The processes that are building a model."""
        return self.processes("wayfix.server.maintenance.build")

    def client(self, token=None):
        client = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=TIMEOUT_S,
            trust_env=False,
            verify=False,  # A test's certificate is its own.
        )
        self._clients.append(client)
        return client

    @cached_property
    def admin_token(self):
        """For all sites. From the command, which leaves the sign-in link unused."""
        return self.run("token", "create", "--site", "*", "--role", "admin").strip()

    @cached_property
    def admin(self):
        return self.client(self.admin_token)

    def token(self, site, role, device=None):
        """A new token, and the site too if need be."""
        path = f"/v1/sites/{quote(site)}"
        if self.admin.get(path).status_code == 404:
            self.admin.post("/v1/sites", json={"name": site}).raise_for_status()
        wanted = {"role": role} | ({"device": device} if device else {})
        return self.admin.post(f"{path}/tokens", json=wanted).raise_for_status().json()["token"]

    def run(self, *arguments):
        """What another wayfix command prints, run on this server's store."""
        done = subprocess.run(
            [*WAYFIX, *map(str, arguments), *self.store],
            capture_output=True,
            text=True,
            env=self._env,
            timeout=TIMEOUT_S,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def output(self):
        """Standard output of the latest start."""
        return self._output.read_text()

    def log(self):
        """Standard error of all starts."""
        return self._log.read_text(errors="replace")

    def _printed(self, pattern):
        self._assert_alive()
        found = re.search(pattern, self.output())
        return found and found[1]

    def _is_healthy(self, client):
        self._assert_alive()
        with suppress(httpx.TransportError):
            return client.get("/healthz").status_code == 200

    def _assert_alive(self):
        assert self.process.poll() is None, f"The server ended:\n{self.log()}"
