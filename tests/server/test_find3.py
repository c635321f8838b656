"""FIND3's clients, replayed. None of them is run."""

import csv
import json
import time
from collections import defaultdict

import pytest
from support.replaying import Android, compact, connected, exchange, posted, read_reply
from support.waiting import until

A, B, C = (f"0a:00:00:00:00:0{i}" for i in "abc")
KITCHEN, HALL = {A: -40, B: -75, C: -60}, {A: -75, B: -40, C: -62}
OK, INSERTED = "HTTP/1.1 200 OK", {"success": True, "message": "inserted data"}


@pytest.fixture(scope="module")
def server(serve_module):
    server = serve_module()
    yield server
    server.stop()
    assert "traceback" not in server.log()
    assert '"error"' not in server.log()
    assert "wf_" not in server.log()
    assert not any(b"wf_" in file.read_bytes() for file in server.data.iterdir())


@pytest.fixture(scope="module")
def home(server):
    """The site "home", taught two rooms."""
    surveyor = server.client(server.token("home", "surveyor"))
    scans = [
        {"room": room, "wifi": shifted(wifi, i)}
        for room, wifi in (("kitchen", KITCHEN), ("hall", HALL))
        for i in range(4)
    ]
    surveyor.post("/v1/sites/home/survey", json=scans).raise_for_status()
    until(lambda: surveyor.get("/v1/sites/home").json()["model_version"])


def now_ms():
    return int(time.time() * 1000)


def shifted(wifi, by_db):
    return {ap: level - by_db for ap, level in wifi.items()}


def survey_of(site):
    return list(csv.DictReader(site.get("survey").text.splitlines()))


def board(server, path, record):
    """An ESP board, which writes two line ends too many. All that the server says to it."""
    with connected(server) as channel, channel.makefile("rb") as stream:
        channel.sendall(posted(path, compact(record)) + b"\r\n\r\n")
        reply = read_reply(stream)
        channel.shutdown(1)
        assert stream.read() == b""
    return reply


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_app_learns_with_feedback_from_its_first_scan(server, new_site, slash):
    site = new_site(server)
    address = f"/K/{server.token(site.name, 'surveyor', 'Pixel').upper()}{slash}"
    with Android(server, address) as app:
        assert app.handshake.status_line == "HTTP/1.1 101 Switching Protocols"
        reply = app.post(time_ms := now_ms(), KITCHEN, "Kitchen", {"0b:00:00:00:00:01": -70})
        assert (reply.status_line, reply.body) == (OK, INSERTED)
        assert app.frame()["sensors"] == {
            "t": time_ms,
            "f": site.name,
            "d": "Pixel",
            "l": "kitchen",
            "s": {"wifi": KITCHEN, "bluetooth": {}},
            "gps": {},
        }
    assert "0b:00" not in site.get("export?device=pixel").text
    assert [row["room"] for row in survey_of(site)] == ["kitchen"]


def test_the_app_tracks_and_its_socket_starts_with_the_last_scan(server, home):
    phone = Android(server, "", family=server.token("home", "device", "Pixel"))
    phone.post(time_ms := now_ms(), HALL)
    with phone:
        first = phone.frame()
        assert (first["location"], first["time"], first["sensors"]["f"]) == (
            "hall",
            time_ms,
            "home",
        )
        assert first["guesses"] == [{"location": "hall", "probability": pytest.approx(1, abs=0.3)}]
        assert "l" not in first["sensors"]
        phone.post(time_ms + 1, {})
        assert phone.frame()["sensors"]["s"]["wifi"] == {}


def test_a_throttled_phones_cached_scan_counts_once(each_server, new_site):
    site, start_ms = new_site(each_server), now_ms()
    app = Android(each_server, f"/k/{each_server.token(site.name, 'surveyor')}")
    assert "teaches nothing" in app.post(start_ms, {}, "hall", {A: -50}).body["message"]
    replies = [app.post(start_ms + i, HALL, "hall").body for i in range(1, 31)]
    assert [reply["message"] for reply in replies[:2]] == [
        "inserted data",
        "already learned this scan",
    ]
    assert all(reply["success"] for reply in replies)
    assert site.get("devices/pixel").json()["repeats"] == 29
    app.post(start_ms + 31, HALL, "kitchen")  # Still cached, a room further on.
    app.post(start_ms + 32, KITCHEN, "kitchen")
    assert [row["room"] for row in survey_of(site)] == ["hall", "kitchen"]
    with app:
        assert app.frame()["sensors"]["l"] == "kitchen"


def test_a_socket_tells_only_what_its_token_may_see(server, home):
    gateway, viewer = (f"/k/{server.token('home', role)}" for role in ("device", "viewer"))
    own = f"/k/{server.token('home', 'device', 'own')}"
    with Android(server, gateway, device="Tablet") as app:
        app.post(now_ms(), KITCHEN)
        receipt = app.frame()
    assert (receipt["location"], len(receipt["sensors"]["s"]["wifi"])) == ("?", 3)
    assert A not in str(receipt)
    with Android(server, gateway, device="all") as app:
        assert app.handshake.status_line == "HTTP/1.1 403 Forbidden"
    for device in ("all", "tablet"):
        with Android(server, own, device=device) as app:
            app.post(now_ms(), HALL)
            assert app.frame()["sensors"]["d"] == "own"
    with Android(server, viewer, device="all") as watcher:
        frames = iter(watcher.frame, None)
        assert next(f for f in frames if f["sensors"]["d"] == "tablet")["location"] == "kitchen"
    for address, family, status in (("", "home", "401"), (viewer, "", "400")):
        with Android(server, address, family) as app:
            assert status in app.handshake.status_line


def test_a_socket_ends_on_big_frames_revocation_and_shutdown(serve):
    server = serve()
    address = f"/k/{server.token('home', 'device', 'pixel')}"
    with Android(server, address) as app:
        app.say(b"x" * 2000)
        assert app.frame() == 1009
    with Android(server, address) as app:
        for _ in range(999):
            app.say(b"Hello")
        assert app.frame() == 1008
    with Android(server, address) as app:
        (token,) = server.admin.get("/v1/sites/home/tokens").json()
        server.admin.delete(f"/v1/sites/home/tokens/{token['id']}").raise_for_status()
        assert app.frame() == 1008
    with Android(server, f"/k/{server.token('home', 'viewer')}") as app:
        assert server.stop() == 0
        assert app.frame() == 1012
    assert "traceback" not in server.log()


def test_boards_with_the_same_second_and_one_without_a_clock(server, new_site):
    site, second = new_site(server), int(time.time()) - 5
    token, wifi = server.token(site.name, "device"), {A.upper(): -48}
    for name, t in (("esp-1a", second), ("esp-2b", second), ("esp-3c", 12)):
        reply = board(server, "/data", {"d": name, "f": token, "t": t, "s": {"wifi": wifi}})
        assert reply.status_line == OK
    times_s = [each["time"] for each in site.get("devices").json()]
    assert times_s[:2] == [second, second]
    assert second < times_s[2] <= time.time()


def test_early_boards_learn_and_track_under_their_tokens_name(server, new_site):
    site = new_site(server)
    record = {
        "username": "3232235",
        "group": server.token(site.name, "surveyor", "Cat"),
        "wifi-fingerprint": [{"rssi": -48, "mac": A.upper()}],
        "location": "Living Room",
        "timestamp": 0,
        "password": "unused",
    }
    assert board(server, "/learn", record).status_line == OK
    record["wifi-fingerprint"][0]["rssi"] = -50
    assert board(server, "/track", record).status_line == OK
    assert [(r["room"], r["device"], r[A]) for r in survey_of(site)] == [
        ("living room", "Cat", "-48")
    ]
    assert len(site.get("history?device=cat").json()) == 2


def test_the_scanner_is_told_why_it_was_refused(server, new_site):
    site = new_site(server)
    device, viewer = (server.token(site.name, role) for role in ("device", "viewer"))
    scan = {"t": now_ms(), "f": device, "d": "Pi", "s": {"wifi": HALL}, "gps": {}}
    for change, status, words in [
        ({}, 200, "inserted"),
        ({"s": {"wifi": {}}}, 200, "inserted"),
        ({"s": {"bluetooth": {A: -60}}}, 200, "inserted"),
        ({"f": f"{site.name.upper()}@{server.admin_token}"}, 200, "inserted"),
        ({"f": server.admin_token}, 422, "SITE@TOKEN"),
        ({"f": f"nowhere@{server.admin_token}"}, 404, "no such site"),
        ({"f": site.name}, 401, "/k/TOKEN"),
        ({"f": "wf_" + "0" * 40}, 401, "valid token"),
        ({"f": viewer}, 403, "send scans"),
        ({"l": "hall"}, 403, "change the survey"),
        ({"d": ""}, 422, "device: Should be a name"),
        ({"d": device}, 422, "belongs in the address"),
        ({"s": []}, 422, "s: "),
        ({"s": {"wifi": {A: "loud"}}}, 422, f"wifi.{A}"),
        ({"s": {"wifi": {A: 70}}}, 422, "not dBm"),
        ({"pad": "x" * 66_000}, 413, "65,536 bytes"),
    ]:
        reply = exchange(server, posted("/data", compact(scan | change)))
        assert (int(reply.status_line.split()[1]), reply.body["success"]) == (status, status == 200)
        assert words in reply.body["message"]
        assert "wf_" not in reply.body["message"]
    assert "400" in exchange(server, posted("//data", b"{")).status_line
    assert "bystanders" in exchange(server, posted("/passive", compact(scan))).body["message"]
    assert [each["device"] for each in site.get("devices").json()] == ["pi"]


def test_what_home_automation_reads(server, home):
    phone = Android(server, f"/k/{server.token('home', 'device')}", device="Ann/Phone")
    token, anyone = server.token("home", "viewer"), server.client()

    def read(route):
        answer = anyone.get(f"/k/{token}/api/v1/{route}")
        assert answer.json()["success"] == answer.is_success
        assert token not in answer.text
        return answer.json()

    phone.post(time_ms := now_ms(), {"0c:00:00:00:00:01": -50})
    unknown = read("location/Home/ann/phone")["analysis"]
    assert unknown["guesses"] == [{"location": "?", "probability": 1}]
    assert unknown["is_unknown"]
    phone.post(time_ms + 1, KITCHEN)
    found = read("location/Home/ANN%2Fphone")
    assert (found["analysis"]["guesses"][0]["location"], found["sensors"]["s"]["wifi"]) == (
        "kitchen",
        KITCHEN,
    )
    basic = anyone.get(f"/api/v1/location_basic/{token}/ann/phone").json()["data"]
    assert (basic["loc"], basic["gps"], basic["prob"] > 0.5) == ("kitchen", {}, True)
    rooms = {e["device"]: e["prediction"]["location"] for e in read("locations/home")["locations"]}
    assert rooms["ann/phone"] == "kitchen"
    assert read("devices/home")["devices"] == list(rooms)
    rooms = {room["location"]: room["devices"] for room in read("by_location/home")["locations"]}
    assert "ann/phone" in [each["device"] for each in rooms["kitchen"]]
    assert read("by_location/home?probability=2")["locations"] == []
    assert "No such device" in read("location/home/nobody")["message"]
    assert "history" in read("by_location/home?history=soon")["message"]

    own, gateway = server.token("home", "device", "own"), server.token("home", "device")
    elsewhere = server.token("elsewhere", "viewer")
    for route in (
        "location/{}/ann/phone",
        "location_basic/{}/ann/phone",
        "locations/{}",
        "by_location/{}",
        "devices/{}",
    ):
        assert anyone.get("/api/v1/" + route.format("home")).status_code == 401
        assert anyone.get("/api/v1/" + route.format(gateway)).status_code == 403
        for family in (own, f"home@{elsewhere}"):
            assert "ann/phone" not in anyone.get("/api/v1/" + route.format(family)).text


def test_the_export_posted_scan_by_scan_gives_a_working_site(server, new_site, shared):
    """Each room's earlier half is taught. Each later scan is located on its own, untracked."""
    lines = (shared / "samples/find3/find3__testdb.learn.1439597065993.jsons").read_bytes()
    site, by_room = new_site(server), defaultdict(list)
    for line in lines.splitlines():
        by_room[json.loads(line)["l"]].append(line)
    base, held_out = f"/k/{server.token(site.name, 'surveyor')}", []
    for scans in by_room.values():
        held_out += map(json.loads, scans[len(scans) // 2 :])
        for line in scans[: len(scans) // 2]:
            assert exchange(server, posted(f"{base}/data?justsave=0", line, None)).body["success"]
    until(lambda: not site.get(site.url).json()["learning"])
    for number, record in enumerate(held_out):
        exchange(server, posted(f"{base}/data", compact(record | {"l": "", "d": f"{number:03}"})))
    found = server.client().get(f"/api/v1/locations/{server.token(site.name, 'viewer')}").json()
    rooms = [
        each["prediction"]["location"] for each in found["locations"] if each["device"] != "phone"
    ]
    n_right = sum(room == record["l"] for room, record in zip(rooms, held_out, strict=True))
    print(f"{n_right} of {len(held_out)} held-out scans are in the right room.")
    assert n_right > 0.8 * len(held_out)
