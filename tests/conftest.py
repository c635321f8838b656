import os
from pathlib import Path

import pytest
from hypothesis import settings

import wayfix
from wayfix.simulate import people
from wayfix.simulate.building import Building

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder with the public data sets and scanner samples."""
    folder = os.environ.get("WAYFIX_SHARED")
    if folder and Path(folder, "data").is_dir():
        return Path(folder)
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    stop("needs the public data sets: set WAYFIX_SHARED to the folder that holds data/")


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
