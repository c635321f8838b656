import os
import shutil

import pytest


def missing(reason):
    """Skip the test; in CI, where everything is installed, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    """The path of a program that the test cannot do without."""
    return shutil.which(name) or missing(f"needs the program {name}")
