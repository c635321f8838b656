"""A private PostgreSQL cluster on loopback."""

import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from support.needs import missing
from support.ports import free_port

# PostgreSQL refuses to run as root.
ACCOUNT = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}


class Postgres:
    def __init__(self):
        self.programs = _programs()
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self._numbers = itertools.count(1)
        # Not under pytest's folder, which no other user may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="wayfix-postgres-"))
        self._data = self._folder / "data"
        (self._folder / "password").write_text(self.password)
        if ACCOUNT:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, **ACCOUNT)
        self._run(
            "initdb",
            *("--username=wayfix", "--pwfile=password", "--auth=scram-sha-256"),
            *("--encoding=UTF8", "--no-locale", "--no-sync"),
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\n"
                "listen_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\n"
                "fsync = off\n"  # Tests end processes, never the machine.
            )

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def configure(self, **settings):
        for name, value in settings.items():
            self._execute(f"ALTER SYSTEM SET {name} = '{value}'")
        self._execute("SELECT pg_reload_conf()")

    def start(self):
        if not self._is_running():
            self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash."""
        if self._is_running():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    @contextmanager
    def frozen(self):
        """Its connections stay open, and nothing answers."""
        main = psutil.Process(int((self._data / "postmaster.pid").read_text().split()[0]))
        main.suspend()  # First, so that it starts no more.
        children = main.children()
        try:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.suspend()
            yield
        finally:
            for process in (*children, main):
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def remove(self):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _is_running(self):
        return (self._data / "postmaster.pid").exists()

    def _url(self, database):
        return f"postgresql://wayfix:{self.password}@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self.programs / program, *arguments, f"--pgdata={self._data}"],
            cwd=self._folder,
            capture_output=True,
            text=True,
            **ACCOUNT,
        )
        log = self._folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text() if log.exists() else "")


def _programs():
    """The folder with initdb, which Debian keeps off the PATH."""
    candidates = [shutil.which("initdb")]
    if shutil.which("pg_config"):
        folder = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout
        candidates.append(Path(folder.strip(), "initdb"))
    candidates += sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    for initdb in map(Path, filter(None, candidates)):
        if initdb.exists():
            return initdb.resolve().parent
    return missing("needs PostgreSQL's server programs: apt install postgresql")
