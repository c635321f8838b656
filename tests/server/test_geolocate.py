"""What geoclue and Firefox send, replayed against a simulated office."""

import gzip
import json

import numpy as np
import pytest
from support.replaying import compact, exchange, posted

from wayfix.formats.geojson import read_pin

# At the equator a degree is 111,319.5 m eastwards and 110,574.3 m northwards.
PIN = [
    {"x": 0, "y": 0, "latitude": 0, "longitude": 30},
    {"x": 111.3195, "y": 0, "latitude": 0, "longitude": 30.001},
]
NOT_FOUND = {
    "code": 404,
    "message": "Not found",
    "errors": [{"domain": "geolocation", "reason": "notFound", "message": "Not found"}],
}


@pytest.fixture(scope="module")
def server(serve_module, office_file):
    server = serve_module(office_file, "--device-rate", 1)
    server.admin.patch("/v1/sites/default", json={"pin": PIN}).raise_for_status()
    return server


@pytest.fixture(scope="module")
def key(server):
    return server.token("default", "device")


def query(wifi, **more):
    heard = [{"macAddress": mac, "signalStrength": round(dbm), **more} for mac, dbm in wifi.items()]
    return compact({"wifiAccessPoints": heard})


def ask(server, key, body, **options):
    return exchange(server, posted(f"/v1/geolocate?key={key}", body, **options))


def fault(reply):
    assert reply.status_line.split()[1] == str(reply.body["error"]["code"])
    return reply.body["error"]["code"], reply.body["error"]["errors"][0]["reason"]


def test_geoclue_gets_the_true_place_within_the_accuracy(server, key, office_scans):
    errors_m, accuracies_m = [], []
    for row in range(0, len(office_scans), 3):
        reply = ask(server, key, query(office_scans.as_dict(row), age=2000, ssid="Office"))
        assert reply.status_line == "HTTP/1.1 200 OK"
        place = reply.body["location"]
        xy_m = (place["lng"] - 30) * 111_319.5, place["lat"] * 110_574.3
        errors_m.append(np.hypot(*(xy_m - office_scans.xy_m[row])))
        accuracies_m.append(reply.body["accuracy"])
    assert np.mean(errors_m) < 3.5
    assert np.mean(np.less_equal(errors_m, accuracies_m)) > 0.85
    assert server.admin.get("/v1/sites/default/devices").json() == []


def test_spellings_gzip_and_a_devices_own_key(server, key, office_scans, tmp_path):
    wifi = office_scans.as_dict(0)
    plain = ask(server, key, query(wifi)).body
    dashed = query({mac.replace(":", "-").upper(): dbm for mac, dbm in wifi.items()})
    assert ask(server, key, dashed, content_type="application/json; charset=UTF-8").body == plain
    packed = gzip.compress(compact(json.loads(dashed) | {"considerIp": "true", "cellTowers": []}))
    assert ask(server, key, packed, more="Content-Encoding: gzip\r\n").body == plain
    assert ask(server, f"{server.admin_token}&site=Default", dashed).body == plain

    assert ask(server, server.token("default", "device", "laptop"), dashed).body == plain
    fix = server.admin.get("/v1/sites/default/devices/laptop").json()
    assert plain["accuracy"] == pytest.approx(1.3 * fix["radius"], abs=0.02)
    assert (plain["room"], plain["floor"]) == (fix["room"], fix["floor"])
    (tmp_path / "site.json").write_bytes(server.admin.get("/v1/sites/default").content)
    on_earth = read_pin([str(tmp_path / "site.json")]).degrees(fix["x"], fix["y"])
    assert on_earth == pytest.approx(tuple(plain["location"].values()), abs=2e-7)


def test_no_point_is_made_up(server, key, office_scans, office_file, new_site):
    wifi = office_scans.as_dict(0)
    one = max(wifi, key=wifi.get)
    foreign = {f"0c:00:00:00:00:{i:02}": -45 for i in range(30)}
    for body in (
        b"",  # Firefox without a scan.
        b"{}",  # geoclue with fewer than two networks.
        b'{"considerIp":true,"wifiAccessPoints":[]}',
        query({one: -50}),
        query({one: -50, one.replace(":", "-"): -51, "ff:ff:ff:ff:ff:ff": -50, "hall": -50}),
        query({one: -50, "0c:00:00:00:00:01": -90}),
        query(foreign),
        query(foreign | dict.fromkeys(list(wifi)[:2], -95)),
        compact({"wifiAccessPoints": [{"macAddress": mac} for mac in wifi]}),
    ):
        reply = ask(server, key, body)
        assert (reply.status_line, reply.body.get("error")) == (
            "HTTP/1.1 404 Not Found",
            NOT_FOUND,
        ), body
    unpinned = ask(server, server.token(new_site(server, office_file).name, "device"), query(wifi))
    assert unpinned.body["error"] == NOT_FOUND
    assert "not pinned" in unpinned.body["details"]["message"]
    (empty := new_site(server)).patch(empty.url, json={"pin": PIN}).raise_for_status()
    early = ask(server, server.token(empty.name, "device"), query(wifi))
    assert "no model yet" in early.body["details"]["message"]


def test_errors(server, key):
    keys = "", "test", server.token("default", "viewer"), server.admin_token, f"{key}&site=other"
    for wrong in keys:
        assert fault(ask(server, wrong, b"{}")) == (400, "keyInvalid")
    for body, detail in [
        (b"{", "decode"),
        (b"\x1f\x8b broken", "decode"),
        (b"[]", "validation"),
        (b'{"wifiAccessPoints":[{"signalStrength":"loud"}]}', "validation"),
    ]:
        reply = ask(server, key, body)
        assert (fault(reply), list(reply.body["details"])) == ((400, "parseError"), [detail])
    eager = server.token("default", "device", "eager")
    assert (403, "dailyLimitExceeded") in (fault(ask(server, eager, b"")) for _ in range(300))
    assert "wf_" not in server.log()
