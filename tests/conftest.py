import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings
from support.needs import missing
from support.postgres import Postgres
from support.serving import Server

import wayfix
from wayfix.simulate import people
from wayfix.simulate.building import Building

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
# Started in a shell's background, pytest ignores Ctrl-C, and the commands under test would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder with the public data sets and scanner samples."""
    folder = os.environ.get("WAYFIX_SHARED")
    if folder and Path(folder, "data").is_dir():
        return Path(folder)
    missing("needs the public data sets: set WAYFIX_SHARED to the folder that holds data/")


@pytest.fixture(scope="session")
def office():
    """A simulated floor of ten rooms and a corridor, with sixteen routers."""
    return Building.office(rooms_per_side=5, n_floors=1, routers_per_floor=16, seed=3)


@pytest.fixture(scope="session")
def office_survey(office):
    return people.survey(office)


@pytest.fixture(scope="session")
def office_model(office_survey):
    return wayfix.fit(office_survey)


def _servers(tmp_path_factory):
    started = []

    def serve(*arguments, start=True, wait=True, **options):
        started.append(Server(tmp_path_factory.mktemp("server"), *arguments, **options))
        return started[-1].start(wait=wait) if start else started[-1]

    yield serve
    for server in started:
        server.close()
        print(server.log()[-20_000:])  # Pytest shows it only beside a failure.


@pytest.fixture
def serve(tmp_path_factory):
    """`serve(*arguments, database=None, data=None)` starts a `Server` for this test."""
    yield from _servers(tmp_path_factory)


@pytest.fixture(scope="module")
def serve_module(tmp_path_factory):
    """As `serve`, for all tests of a file."""
    yield from _servers(tmp_path_factory)


@pytest.fixture(scope="session")
def postgres():
    """This test process's own cluster. A test that stops it must start it again."""
    cluster = Postgres()
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'wayfix.db'}"
    return request.getfixturevalue("postgres").new_database()
