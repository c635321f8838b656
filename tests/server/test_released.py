"""Each file is a small simulated site's database, beside what its server answered at the time."""

import json
import shutil
from pathlib import Path

import pytest

from wayfix.server.storage.backup import restore
from wayfix.server.storage.tables import SCHEMA_VERSION


def holds(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        return all(holds(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.parametrize("version", range(1, int(SCHEMA_VERSION) + 1))
def test_every_released_database_opens_whole(version, database_url, serve, tmp_path):
    path = Path(__file__).with_name("released") / f"schema-{version}.db"
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    copy = shutil.copyfile(path, tmp_path / "released.db")
    if database_url.startswith("sqlite"):
        database_url = f"sqlite:///{copy}"
    else:
        restore(copy, database_url)
    server = serve(database=database_url)
    site, url = server.client(expected["token"]), f"{server.url}/v1/sites/simulated"
    for route, answer in expected["answers"].items():
        assert holds(site.get(f"{url}/{route}".rstrip("/")).json(), answer), route
    assert site.get(f"{url}/survey").text == expected["survey"]
    floor_id = expected["answers"]["floors"][0]["id"]
    assert site.get(f"{url}/floors/{floor_id}/plan").content.startswith(b"\x89PNG")
    fix = site.post(f"{url}/locate", json=expected["scan"]).json()  # From the stored track.
    assert {name: fix[name] for name in expected["fix"]} == pytest.approx(expected["fix"], abs=0.05)
