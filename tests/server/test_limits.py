"""Input past the limits that the manual states, to a server that is short of memory and files."""

import io
import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing

import pytest
from PIL import Image
from support.needs import program

CAPS = f"--data={1280 << 20}", "--nofile=256:1024"


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module(prefix=(program("prlimit"), *CAPS), env={"OMP_NUM_THREADS": "1"})


@pytest.fixture
def site(server, new_site):
    return new_site(server)


def database_of(server):
    return closing(sqlite3.connect(server.data / "wayfix.db", timeout=60))


def scan(n_readings, level=-50):
    return {"room": "hall", "wifi": {f"{n:x}": level for n in range(n_readings)}}


def floor(n_zones, n_corners, corner=(1, 2)):
    return {"zones": [{"name": "hall", "polygon": [corner] * n_corners}] * n_zones}


TAP = {"time": 1, "x": 1, "y": 1}
REFUSALS = {
    "readings": ("locate", lambda: scan(2001), "wifi: Should have at most 2,000"),
    "bad readings": ("locate", lambda: scan(1_000_000, "x"), "wifi.0: Should be a level"),
    "scans to locate": ("locate", lambda: [scan(0)] * 10_001, "at most 10,000"),
    "survey scans": ("survey", lambda: [scan(0)] * 100_001, "at most 100,000"),
    "quoted levels": ("survey", lambda: [scan(20, "-50")] * 50_000, "[0].wifi.0: Should be"),
    "objects": ("locate", lambda: [{}] * 5_000_000, "500,000 JSON objects"),
    "device": ("locate", lambda: scan(1) | {"device": "d" * 201}, "at most 200"),
    "room": ("survey", lambda: [scan(1) | {"room": "r" * 201}], "at most 200"),
    "taps": ("survey/walk", lambda: {"device": "d", "waypoints": [TAP] * 2001}, "at most 2,000"),
    "zones": ("floors", lambda: floor(5001, 4), "zones: Should have at most 5,000"),
    "corners": ("floors", lambda: floor(1, 1001), "zones[0].polygon: Should have at most 1,000"),
    "all corners": ("floors", lambda: floor(1000, 1000), "500,000 JSON objects"),
    "bad corners": ("floors", lambda: floor(490, 1000, ("1", "2")), "polygon[0][0]: Input"),
}


@pytest.mark.parametrize(("path", "body", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_the_limit_or_the_first_fault(site, path, body, words):
    response = site.post(path, content=json.dumps(body()))
    assert response.status_code in (413, 422)
    assert words in response.json()["error"]


def test_a_floor_may_have_the_most_zones_or_corners(site):
    for name, most in enumerate([floor(5000, 4), floor(1, 1000)]):
        site.post("floors", json=most | {"floor": name}).raise_for_status()
    assert [len(each["zones"]) for each in site.get("floors").json()] == [5000, 1]


def test_floors_and_their_pixels(server, site):
    first = site.post("floors", json={"floor": "first"}).json()["id"]
    with database_of(server) as database, database:
        database.executemany(
            "INSERT INTO floors (id, site_id, floor, origin_x, origin_y, zones) "
            "SELECT ?1, site_id, ?1, 0, 0, zones FROM floors WHERE id = ?2",
            [(number, first) for number in range(9998)],
        )
    site.post("floors", json={"floor": "last"}).raise_for_status()
    assert "limit of 10,000 floors" in site.post("floors", json={"floor": "more"}).json()["error"]
    assert len(site.get("floors").json()) == 10_000

    Image.new("1", (10_000, 9000)).save(plan := io.BytesIO(), "PNG", compress_level=1)
    assert "89 million" in site.put(f"floors/{first}/plan", content=plan.getvalue()).json()["error"]


def test_a_full_queue_refuses_at_once_and_loses_none_that_it_took(server, site):
    def send(device):
        return site.post("locate", json=[{"device": device, "wifi": {}}] * 500)

    with database_of(server) as database, ThreadPoolExecutor(45) as threads:
        database.execute("BEGIN IMMEDIATE")  # Nothing can be stored, so all scans wait.
        sent = [threads.submit(send, device) for device in range(45)]
        first = next(as_completed(sent)).result()
        database.rollback()
    assert (first.status_code, first.headers["retry-after"]) == (503, "2")
    assert "overloaded" in first.json()["error"]
    n_taken = sum(each.result().is_success for each in sent)
    assert 40 <= n_taken == len(site.get("devices").json())


def test_connections_are_not_held_to_the_soft_limit_of_files(server, site):
    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(socket.create_connection((site.base_url.host, site.base_url.port)))
        assert server.client().get("/healthz").status_code == 200
