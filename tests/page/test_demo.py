import re
import subprocess

import pytest
from playwright.sync_api import expect
from support.serving import WAYFIX


@pytest.fixture
def demo_link():
    command = [*WAYFIX, "demo", "--serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield next(line.split()[-1] for line in process.stdout if "#signin=" in line)
        process.terminate()


def test_the_demo_shows_people_and_replaces_routers(demo_link, visit):
    user = visit(demo_link)
    user.open("Live")
    user.drawing()
    user.sees("Badge")
    simulation = user.page.get_by_role("region", name="Simulation")
    expect(simulation).to_contain_text(re.compile(r"Simulated mean error\d\.\d m"))
    user.press("Replace routers")
    expect(simulation).to_contain_text(re.compile(r"[1-9]\d* of \d+ routers replaced"))
