"""Each page's commands and Python, run as written on a small simulated site."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from support.needs import program

import wayfix
from wayfix.formats import write_scans
from wayfix.simulate import people
from wayfix.simulate.building import Building

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# What never ends, takes minutes, or needs a radio or a cluster has its own tests. Here only its
# options are checked, which --help does.
PRELUDE = f"""
set -e
wayfix() {{
  case " $* " in
    *--from*) {sys.executable} -m wayfix "$@" ;;
    " serve "* | " demo "* | " learn "* | " where "* | *--every* | *--cluster* | \\
      *.zip* | *month1* | *month20*)
      {sys.executable} -m wayfix "$@" --help > /dev/null ;;
    *) {sys.executable} -m wayfix "$@" ;;
  esac
}}
curl() {{ command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }}
nmcli() {{ printf '%s\\n' '02\\:00\\:00\\:00\\:00\\:01:70:2412 MHz:6869'; }}
mosquitto_pub() {{ :; }}; .ci/run() {{ :; }}
uv() {{ :; }}; pip() {{ :; }}; dask() {{ :; }}; sleep() {{ return 1; }}
"""


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?) *```", page.read_text(), re.DOTALL)
    return list(map(textwrap.dedent, found))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.stem for page in found])


@pytest.fixture(scope="module")
def site():
    """Its first two routers have the addresses that the manual uses."""
    building = Building.office(rooms_per_side=2, n_floors=1, routers_per_floor=6)
    names = tuple(f"02:00:00:00:00:{n + 1:02}" for n in range(len(building.ap_ids)))
    survey, later = (
        wayfix.Scans.from_array(s.to_array(), names, xy_m=s.xy_m, room=s.room, time_s=s.time_s)
        for s in (people.survey(building, spacing_m=5), people.traffic(building, n_stays=40))
    )
    return survey, later.with_labels(device="phone"), wayfix.fit(survey)


@pytest.fixture
def folder(site, tmp_path, monkeypatch):
    survey, labelled, model = site
    monkeypatch.chdir(tmp_path)
    model.save("site.wayfix")
    for name in ("survey.csv", "survey.xlsx", "home.learn.1439597065993.jsonl"):
        write_scans(survey, name)
    Path("home.learn.1439597065993.jsonl").rename("home.learn.1439597065993.jsons")
    write_scans(labelled, "labelled.csv")
    write_scans(labelled.with_labels(time_s=labelled.time_s + 4e6), "walks.csv")
    write_scans(wayfix.Scans.concat([survey, wayfix.read("walks.csv")]), "walks.csv")
    for name in ("today", "last-month", "recent", "walk", "monday", "tuesday"):
        write_scans(labelled.without_places(), f"{name}.csv")
    Path("logs").mkdir()
    for name in ("tuesday.parquet", "year.csv.gz", "logs/may.csv.gz", "logs/june.csv.gz"):
        write_scans(labelled.without_places(), name)
    return tmp_path


@pages_with("sh")
def test_the_commands_run(page, folder, serve, site):
    script = "\n".join(blocks(page, "sh"))
    env = os.environ | {"WAYFIX_DATA": str(folder / "data"), "XDG_DATA_HOME": str(folder)}
    if ":8070" in script or "wayfix backup" in script:
        program("curl")
        server = serve(data=folder / "data")
        env["TOKEN"] = server.token("home", "admin")
        if page.stem != "server":  # That page starts from nothing.
            client, home = server.client(env["TOKEN"]), "/v1/sites/home"
            client.post(f"{home}/models", content=site[2].to_bytes()).raise_for_status()
            client.post(f"{home}/locate", json={"device": "phone", "wifi": site[0].as_dict(0)})
            pin = [(0, 0, 48.1, 11.5), (30, 0, 48.1, 11.500403)]
            names = "x", "y", "latitude", "longitude"
            client.patch(home, json={"pin": [dict(zip(names, p, strict=True)) for p in pin]})
        script = re.sub(r"http://(HOST|127\.0\.0\.1):8070", server.url, script)
        script = script.replace("/k/TOKEN/", "/k/$TOKEN/")
    done = subprocess.run(
        [program("bash"), "-c", PRELUDE + script], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"success":false' not in done.stdout
    if page.stem == "server":
        assert '"room":"kitchen"' in done.stdout


@pages_with("python")
def test_the_python_runs(page, folder, site):
    survey, labelled, model = site
    names = {
        "wayfix": wayfix,
        "Scans": wayfix.Scans,
        "np": np,
        "model": model,
        "survey": survey,
        "labelled": labelled,
        "scans": labelled,
        "fixes": model.locate(labelled),
        "frame": survey.to_polars(),
        "stream": [(labelled.as_dict(row), 3.0 * row) for row in range(3)],
    }
    for block in blocks(page, "python"):
        # Public data sets, standard input and clusters have their own tests.
        lines = [line for line in block.splitlines() if not re.search(r'\.zip|"-"', line)]
        code = compile("\n".join(lines), page.name, "exec")
        if "cluster" not in block:
            exec(code, names)
    assert names["model"].locate(labelled).known.all()


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
    assert page.name in ("README.md", *re.findall(r"\(docs/(.*?)[)#]", PAGES[0].read_text()))
