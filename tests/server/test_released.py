"""Each file is a small simulated site's database, beside what its server answered at the time."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from wayfix import Model, Track
from wayfix.server.storage.backup import restore
from wayfix.server.storage.sites import name_key
from wayfix.server.storage.tables import SCHEMA_VERSION


def holds(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        return all(holds(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def next_fix(path, scan):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        (file,) = database.execute("select file from models where version = 1").fetchone()
        query = "select track from devices where device_key = ?"
        (track,) = database.execute(query, [name_key(scan["device"])]).fetchone()
    track = Track.from_json(track)
    assert track.pool.weight > 1
    return Model.from_bytes(file).track(track, scan["wifi"], scan["time"]).fix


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
    fix = site.post(f"{url}/locate", json=expected["scan"]).json()
    # Filters improve, so the position is held against today's step from the stored track.
    stepped = next_fix(path, expected["scan"])
    assert (fix["x"], fix["y"]) == pytest.approx((stepped.x, stepped.y), abs=0.01)
    rest = {name: value for name, value in expected["fix"].items() if name not in ("x", "y")}
    assert {name: fix[name] for name in rest} == pytest.approx(rest, abs=0.05)
