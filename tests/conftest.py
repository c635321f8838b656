import os
from pathlib import Path

import pytest
from hypothesis import settings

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
