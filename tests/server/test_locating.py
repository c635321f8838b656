"""Locating, history and the live stream, on both databases. The site is simulated."""

import gzip
import json
import time

import pytest
from support.waiting import until

import wayfix


@pytest.fixture
def site(each_server, new_site, office_file):
    return new_site(each_server, office_file)


def locate(site, wifi, device="phone", **more):
    return (
        site.post("locate", json={"device": device, "wifi": wifi, **more}).raise_for_status().json()
    )


def test_fixes_are_the_librarys_track_and_are_stored(site, office_file, office_scans):
    model, state, start_s, answers = wayfix.load(office_file), None, time.time() - 999, []
    for row in range(9):
        state = model.track(state, office_scans.as_dict(row), start_s + 4 * row)
        answers.append(fix := locate(site, office_scans.as_dict(row), time=start_s + 4 * row))
        assert (fix["x"], fix["y"]) == pytest.approx((state.fix.x, state.fix.y), abs=0.01)
        assert (fix["room"], fix["floor"], fix["known"]) == (state.fix.room, "0", True)
        assert fix["latitude"] is None
    history = site.get("history", params={"device": "phone"}).json()
    assert [{name: entry[name] for name in fix} for entry in history] == answers
    assert site.get("devices/phone").json() == history[-1] == site.get("devices").json()[0]
    for query, rows in (
        ({"limit": 2}, history[-2:]),
        ({"since": start_s + 1, "limit": 2}, history[1:3]),
    ):
        assert site.get("history", params={"device": "phone", **query}).json() == rows


def test_a_gzipped_batch_keeps_its_order_around_a_silent_scan(site, office_scans):
    wifis = [office_scans.as_dict(0), {}, office_scans.as_dict(30)]
    body = gzip.compress(
        json.dumps([{"device": i, "wifi": w} for i, w in enumerate(wifis)]).encode()
    )
    fixes = site.post("locate", content=body, headers={"Content-Encoding": "gzip"}).json()
    assert [fix["known"] for fix in fixes] == [True, False, True]
    assert "heard no" in fixes[1]["note"]
    assert fixes[2]["x"] == pytest.approx(locate(site, wifis[2], "other")["x"], abs=0.01)


def test_names_ignore_case_and_may_hold_a_slash(each_server, site, office_scans):
    site.post(
        f"{site.url.upper().replace('V1/SITES', 'v1/sites')}/locate",
        json={"device": "Ward/Pixel", "wifi": {}},
    )
    locate(site, office_scans.as_dict(0), "ward/pixel")
    assert len(site.get("devices").json()) == 1
    assert site.get("devices/WARD%2Fpixel").json()["known"]
    assert len(site.get("history", params={"device": "Ward/Pixel"}).json()) == 2


def test_times_in_any_form_are_kept_and_absurd_ones_replaced(site):
    given = {"a": 1_700_000_000, "b": 1_700_000_000_000, "c": "2023-11-14T23:13:20+01:00"}
    for device, moment in (given | {"unset": 12, "far": 99_999_999_999}).items():
        locate(site, {"x": -50}, device, time=moment)
    times_s = {entry["device"]: entry["time"] for entry in site.get("devices").json()}
    assert [times_s[device] for device in given] == [1_700_000_000] * 3
    assert [times_s["unset"], times_s["far"]] == pytest.approx([time.time()] * 2, abs=600)


def test_a_late_or_resent_scan_does_not_move_the_device(site, office_scans):
    now_s = time.time()
    first = locate(site, office_scans.as_dict(0), time=now_s)
    late = locate(site, office_scans.as_dict(30), time=now_s - 3600)
    assert locate(site, office_scans.as_dict(0), time=now_s) == first != late
    assert site.get("devices/phone").json() | first == site.get("devices/phone").json()
    assert site.get("devices/phone").json()["repeats"] == 0
    assert [e["x"] for e in site.get("history?device=phone").json()] == [late["x"], first["x"]]


def test_a_cached_scan_is_counted_as_a_repeat(site, office_scans):
    fixes = [locate(site, office_scans.as_dict(0)) for _ in range(4)]
    assert fixes == fixes[:1] * 4
    assert site.get("devices/phone").json()["repeats"] == 3


def test_a_scan_without_a_device_leaves_no_trace(site, office_scans):
    assert locate(site, office_scans.as_dict(0), None)["known"]
    assert site.get("devices").json() == site.get("live?after=0").json()["fixes"] == []


def test_zones_name_rooms_and_a_pin_gives_degrees(site, office_scans):
    fix = locate(site, office_scans.as_dict(0), None)
    x, y = fix["x"], fix["y"]

    def square(name, half_m):
        corners = [
            [x + i * half_m, y + j * half_m] for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
        return {"name": name, "polygon": corners}

    site.post("floors", json={"floor": 7, "zones": [square("upstairs", 0.5)]}).raise_for_status()
    site.post("floors", json={"floor": 0, "zones": [square("<b>", 1), square("hall", 9)]})
    assert site.post("floors", json={"floor": "0"}).status_code == 409
    # The plan's x axis points north, along 100 m of the equator's meridian.
    pin = [
        {"x": x, "y": y - 10, "latitude": 0, "longitude": 0},
        {"x": x + 100, "y": y - 10, "latitude": 100 / 110_574.3, "longitude": 0},
    ]
    site.patch(site.url, json={"pin": pin}).raise_for_status()
    fix = locate(site, office_scans.as_dict(0), None)
    assert fix["room"] == "<b>"
    assert (fix["latitude"], fix["longitude"]) == pytest.approx((0, -10 / 111_319.5), abs=2e-7)
    pin[1]["latitude"] = 1
    assert "apart on the Earth" in site.patch(site.url, json={"pin": pin}).json()["error"]


def test_the_live_stream_starts_with_everyone_and_follows_an_erasure(site, office_scans):
    locate(site, office_scans.as_dict(0), "first")
    with site.stream("GET", "live", headers={"Accept": "text/event-stream"}) as stream:
        lines = (line for line in stream.iter_lines() if line[:1] not in ("", ":"))

        def event():
            name, data = next(lines).removeprefix("event: "), next(lines).removeprefix("data: ")
            return name, [entry["device"] for entry in json.loads(data)]

        assert event() == ("devices", ["first"])
        locate(site, office_scans.as_dict(3), "second")
        assert event() == ("fixes", ["second"])
        site.delete("devices/first").raise_for_status()
        assert event() == ("devices", ["second"])


def test_history_expires_with_its_devices(site):
    site.post("locate", json=[{"device": f"d{i % 7}", "wifi": {"a": -50}} for i in range(4500)])
    assert site.get(site.url).json()["history_days"] == 7
    site.patch(site.url, json={"history_days": 1e-5}).raise_for_status()
    until(lambda: site.get("live?after=0").json() == {"sequence": 4500, "fixes": []})
    assert site.get("devices").json() == []


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ('{"wifi": {"lobby": NaN}}', 422, "wifi.lobby"),
        ('{"wifi": {"lobby": "loud"}}', 422, "wifi.lobby"),
        ('{"wifi": {"lobby": true}}', 422, "wifi.lobby"),
        ('[{"wifi": {}}, {"wifi": {}, "time": "noon"}]', 422, "[1].time"),
        ('{"wifi": {}, "device": "a\\u0000"}', 422, "device"),
        ('{"wifi": {}, "device": ".."}', 422, "device"),
        ('{"device": "a"}', 422, "wifi"),
        ('{"wifi": {"a": 80, "b": 55}}', 422, "percentages"),
        ('{"wifi": ', 400, "line 1 column 9"),
        ("", 422, "The body"),
        pytest.param("[" * 100_000, 400, "recursion", id="deep"),
        pytest.param(
            json.dumps({"wifi": dict.fromkeys(range(2001), -50)}), 422, "2,000", id="wide"
        ),
        pytest.param(json.dumps([{"wifi": {}}] * 10_001), 422, "10,000", id="long"),
        pytest.param(gzip.compress(b" " * 40_000_000, 1), 413, "gunzip", id="bomb"),
        pytest.param(gzip.compress(b"{}")[:-9], 400, "gzip", id="cut"),
    ],
)
def test_bad_input_is_refused_with_its_place(each_server, body, status, words):
    token = each_server.token("plain", "device")
    answer = each_server.client(token).post("/v1/sites/plain/locate", content=body)
    assert answer.status_code == status
    assert words in answer.json()["error"]
