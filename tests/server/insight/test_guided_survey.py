import csv
import io

import numpy as np
import pytest


def now(server):
    return server.admin.get("/v1/now").json()["time"]


def send(site, level, device="Phone", **fields):
    scan = {"device": device, "wifi": {"lobby": level} if level else {}, **fields}
    site.admin.post("locate", json=scan).raise_for_status()


def survey_of(site):
    return list(csv.DictReader(io.StringIO(site.admin.get("survey").text)))


@pytest.fixture(autouse=True)
def with_a_model(site, office_model_file):
    """Or locating would wait for the first fit."""
    site.admin.post("models", content=office_model_file).raise_for_status()


def test_a_stay_takes_the_fresh_scans_of_one_device_and_can_be_undone(server, site):
    send(site, -40)
    since = now(server)
    for level in (-40, -50, -50, None, -51):  # The first is still the scan from before.
        send(site, level)
    send(site, -70, device="other")
    stay = {"device": "phone", "since": since, "until": now(server), "x": 2, "y": 3, "floor": 1}
    send(site, -60)

    taken = site.surveyor.post("survey/stay", json=stay).json()
    assert (taken["stored"], taken["repeats"], taken["empty"]) == (2, 2, 1)
    assert [float(row["lobby"]) for row in survey_of(site)] == [-50, -51]
    spot = {"x": 2, "y": 3, "floor": "1", "building": None, "scans": 2}
    assert spot in site.surveyor.get("coverage").json()["spots"]
    assert site.surveyor.post("survey/stay", json=stay).json()["stored"] == 0

    site.surveyor.delete("survey", params={"batch": taken["batch"]}).raise_for_status()
    assert spot not in site.surveyor.get("coverage").json()["spots"]


def test_a_wrong_clock_does_no_harm_and_an_offline_backlog_is_left_out(server, site):
    since = now(server)
    send(site, -80, time=since - 3600 - 300)
    send(site, -50, time=now(server) - 3600)
    stay = {"device": "Phone", "since": since, "until": now(server), "room": "Küche"}
    assert site.surveyor.post("survey/stay", json=stay).json()["stored"] == 1
    assert [(row["room"], float(row["lobby"])) for row in survey_of(site)] == [("Küche", -50)]


def test_a_walk_places_each_scan_on_its_own_leg(server, site):
    waypoints = [{"time": now(server), "x": 0, "y": 0}]
    for level, (x, y) in ((-50, (10, 0)), (-60, (10, 6))):
        send(site, level)
        waypoints.append({"time": now(server), "x": x, "y": y})
    site.surveyor.post("survey/walk", json={"device": "Phone", "waypoints": waypoints})
    first, second = ((float(row["x"]), float(row["y"])) for row in survey_of(site))
    assert (first[1], second[0]) == (0, 10)
    assert 0 < first[0] < 10
    assert 0 < second[1] < 6


def test_scanners_are_listed_without_positions_and_within_each_role(server, site):
    for device in ("<b>one</b>", "two", "two"):
        send(site, -50, device)
    listed = site.surveyor.get("scanners").json()
    assert [(s["device"], s["heard"], s["repeats"]) for s in listed] == [
        ("two", 1, 1),
        ("<b>one</b>", 1, 0),
    ]
    assert set(listed[0]) == {"device", "time", "age", "heard", "repeats"}

    bound = site.client("surveyor", device="two")
    stay = {"device": "<b>one</b>", "since": now(server) - 60, "until": now(server), "room": "a"}
    assert [scanner["device"] for scanner in bound.get("scanners").json()] == ["two"]
    for client in (bound, site.client("viewer"), site.client("device")):
        assert client.post("survey/stay", json=stay).status_code == 403
    for path in ("scanners", "coverage", "health", "signal?ap=lobby"):
        assert site.client("device").get(path).status_code == 403


def test_senseless_stays_and_walks_are_refused_with_the_reason(server, site):
    time = now(server)
    stay = {"device": "Phone", "since": time, "until": time, "room": "a"}
    back = [{"time": time - n, "x": 0, "y": 0} for n in range(2)]
    for path, body, reason in (
        ("stay", stay | {"since": time - 4000}, "30 minutes"),
        ("stay", stay | {"until": time - 1}, "before it starts"),
        ("stay", stay | {"x": 1}, "x and y"),
        ("walk", {"device": "Phone", "waypoints": back}, "order"),
    ):
        answer = site.surveyor.post(f"survey/{path}", json=body)
        assert answer.status_code == 422
        assert reason in answer.json()["error"]


def test_a_qr_code_has_its_finder_patterns_and_holds_the_longest_text(server):
    code = server.admin.post("/v1/qr", json={"text": "\N{PUSHPIN}" * 700}).json()
    modules = np.array([list(map(int, row)) for row in code["rows"]])
    finder = np.pad(np.pad(np.ones((3, 3)), 1), 1, constant_values=1)
    assert modules.shape == (code["size"], code["size"])
    for corner in (modules[:7, :7], modules[:7, -7:], modules[-7:, :7]):
        assert (corner == finder).all()
    assert server.admin.post("/v1/qr", json={"text": "x" * 701}).status_code == 422
    assert server.client().post("/v1/qr", json={"text": "x"}).status_code == 401
