"""The survey, and the models that follow from it, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.waiting import until

import wayfix

KITCHEN, HALL, ATTIC = {"A": -40, "B": -80}, {"A": -80, "B": -40}, {"A": -85, "B": -85, "C": -40}


@pytest.fixture
def site(each_server, new_site):
    return new_site(each_server)


def survey(site, room, wifi, **more):
    return (
        site.post("survey", json=[{"room": room, "wifi": wifi, **more}]).raise_for_status().json()
    )


def room_of(site, wifi):
    return site.post("locate", json={"wifi": wifi}).json()["room"]


def settled(site):
    return until(lambda: not (now := site.get(site.url).json())["learning"] and now)


def test_from_nothing_to_rooms_and_back(site):
    assert "Nothing learned yet" in site.post("locate", json={"wifi": KITCHEN}).json()["note"]
    survey(site, "Küche", KITCHEN)
    settled(site)
    assert room_of(site, KITCHEN) == "Küche"

    wrong = survey(site, "hall", HALL)
    assert settled(site)["model_version"] == 2
    assert room_of(site, HALL) == "hall"

    after = site.post("rollback").json()
    assert (after["model_version"], after["paused"], room_of(site, KITCHEN)) == (1, True, "Küche")
    assert room_of(site, HALL) != "hall"
    survey(site, "attic", ATTIC)
    assert settled(site)["model_version"] == 1
    held = site.get("models").json()[0]
    assert (held["version"], held["promoted"]) == (3, False)
    assert "paused" in held["verdict"]

    assert site.delete("survey", params={"batch": wrong["batch"]}).json() == {"removed": 1}
    site.patch(site.url, json={"paused": False})
    settled(site)
    assert room_of(site, ATTIC) == "attic"
    assert room_of(site, HALL) != "hall"


def test_an_imported_model_gains_and_loses_survey_scans(each_server, new_site, tmp_path):
    rows = [{"room": "kitchen", "wifi": KITCHEN}, {"room": "hall", "wifi": HALL}]
    wayfix.fit(wayfix.Scans.from_dicts(rows)).save(tmp_path / "m")
    site = new_site(each_server, tmp_path / "m")
    survey(site, "attic", ATTIC)
    site.patch(site.url, json={"ignored": ["b"]})
    version = settled(site)["model_version"]
    assert [room_of(site, wifi) for wifi in (KITCHEN, ATTIC)] == ["kitchen", "attic"]
    assert wayfix.Model.from_bytes(site.get(f"models/{version}/file").content).ap_ids == ("A", "C")

    site.delete("survey?room=attic")
    model = wayfix.Model.from_bytes(
        site.get(f"models/{settled(site)['model_version']}/file").content
    )
    assert (set(model.survey.room), model.ap_ids) == ({"kitchen", "hall"}, ("A",))


def test_few_versions_keep_their_files_and_all_their_reports(site, tmp_path):
    file = wayfix.fit(wayfix.Scans.from_dicts([{"room": "hall", "wifi": HALL}])).to_bytes()
    for _ in range(13):
        site.post("models", content=file).raise_for_status()
    assert [v["restorable"] for v in site.get("models").json()] == [True] * 10 + [False] * 3
    assert site.post("rollback", json={"version": 2}).status_code == 409
    assert "not a wayfix model" in site.post("models", content=b"x,y\n").json()["error"]


def test_the_export_reads_back_and_a_resent_request_adds_nothing(site, tmp_path):
    scans = [
        {
            "x": 1.5,
            "y": -2,
            "floor": -1,
            "room": "=cmd()",
            "device": "Pixel",
            "wifi": {"AA-BB-CC-DD-EE-FF": -50.5},
        },
        *[{"room": "Küche, oben", "time": "2024-05-31T14:05:00", "wifi": {"b": -60, "c": 100}}] * 2,
    ]
    answers = [site.post("survey", json=scans).json() for _ in range(2)]
    assert [(a["stored"], a["repeats"]) for a in answers] == [(3, 0), (0, 3)]
    (tmp_path / "s.csv").write_bytes(text := site.get("survey").content)
    assert b"'=cmd()" in text
    back = wayfix.read(tmp_path / "s.csv")
    assert list(back.room) == ["=cmd()", "Küche, oben", "Küche, oben"]
    assert (back.floor[0], back.device[0], back.time_s[1]) == ("-1", "Pixel", 1717164300)
    assert [back.as_dict(0), back.as_dict(2)] == [{"aa:bb:cc:dd:ee:ff": -50.5}, {"b": -60}]


def test_a_request_with_one_bad_scan_stores_none(site):
    for bad, words in (({"x": 1}, "[1]: A survey scan needs"), ({"x": "far", "y": 1}, "[1].x")):
        answer = site.post("survey", json=[{"room": "a", "wifi": HALL}, {"wifi": HALL, **bad}])
        assert (answer.status_code, words in answer.json()["error"]) == (422, True)
    assert site.get(site.url).json()["survey_scans"] == 0
    assert site.get("survey").text == "x,y,room\n"


def test_a_spreadsheets_file_is_taken_with_its_notes(site):
    table = "My survey\n\nRoom;X;Y;lobby-ap;remark\nKüche;1,5;2;-50;fine\n;;;-60;lost\n".encode(
        "cp1252"
    )
    answer = site.post("survey/file?name=s.csv", content=table).json()
    assert answer["stored"] == 1
    assert any("neither a position nor a room" in note for note in answer["notes"])
    assert site.get("survey").text.splitlines()[1] == "1.5,2,Küche,-50"
    bad = site.post("survey/file?name=s.csv", content=b"room,a\nhall,-50\nhall,-5o\nhall,-40\n")
    assert "s.csv, line 3" in bad.json()["error"]


def test_a_file_is_held_to_the_limits_of_json(site):
    for table, words in (
        (f"room,a\nhall,-50\n{'x' * 201},-50\n", "labelled scan 2, room"),
        ("room,a\n" + "hall,-50\n" * 100_001, "100,000 scans"),
        ("\n" * 5_000_001, "5,000,000 lines"),
    ):
        assert words in site.post("survey/file", content=table).json()["error"]
    assert site.get(site.url).json()["survey_scans"] == 0


def test_a_build_that_cannot_succeed_says_why(site):
    site.patch(site.url, json={"ignored": ["a", "b"]})
    survey(site, "hall", HALL)
    assert "Ignore fewer" in until(lambda: site.get(site.url).json()["problem"])


def test_settings_changed_while_devices_post_all_survive_a_restart(serve, new_site, database_url):
    site = new_site(server := serve(database=database_url))
    changes = [{"history_days": 3.0}, {"paused": True}, {"ignored": ["hotspot"]}]
    with ThreadPoolExecutor(6) as pool:
        scans = [{"device": f"d{i % 3}", "wifi": HALL} for i in range(60)]
        posts = [pool.submit(site.post, "locate", json=scan) for scan in scans[:30]]
        posts += [pool.submit(site.patch, site.url, json=change) for change in changes]
        posts += [pool.submit(site.post, "locate", json=scan) for scan in scans[30:]]
    assert {post.result().status_code for post in posts} == {200}
    assert server.stop() == 0
    server.start()
    now = site.get(site.url).json()
    assert all(change.items() <= now.items() for change in changes)
    assert len(site.get("live?after=0").json()["fixes"]) == 60
