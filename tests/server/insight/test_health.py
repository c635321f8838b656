import numpy as np
from support.waiting import until

from wayfix.simulate import drawing


def test_an_empty_site_says_where_to_start_once_it_has_a_plan(site, office):
    assert site.surveyor.get("health").json()["accuracy"] == []
    assert site.surveyor.get("signal?ap=lobby").json()["points"] == []
    assert site.surveyor.get("coverage").json() == {"spots": [], "rooms": [], "next": []}

    edit = {"floor": "B1", "metres_per_px": 1 / drawing.PX_PER_M, "origin_x": 100}
    floor = f"floors/{site.admin.post('floors', json=edit).json()['id']}"
    site.admin.put(f"{floor}/plan", content=drawing.floor_plan(office, 0)).raise_for_status()
    first = site.surveyor.get("coverage").json()["next"][0]
    assert np.hypot(first["x"] - 116, first["y"] - 9.5) < 1.5

    zone = {"name": "shop", "polygon": [[101, 1], [105, 1], [105, 5], [101, 5]]}
    site.admin.patch(floor, json={"zones": [zone]}).raise_for_status()
    coverage = site.surveyor.get("coverage").json()
    assert coverage["rooms"] == [{"room": "shop", "scans": 0}]
    assert {(spot["room"], spot["floor"]) for spot in coverage["next"]} == {("shop", "B1")}


def test_an_imported_model_shows_its_survey_and_maps_and_follows_the_ignore_list(
    server, site, office, office_survey, office_model_file
):
    def n_covered():
        return sum(spot["scans"] for spot in viewer.get("coverage").json()["spots"])

    def health_of(version):
        health = viewer.get("health").json()
        return health["version"] == version and health

    viewer, router = site.client("viewer"), office.routers[0]
    ap = router.ap_ids[0]
    site.admin.post("models", content=office_model_file).raise_for_status()
    health = health_of(1)
    assert n_covered() == len(office_survey)
    assert 1 < health["typical_radius"] < 8
    assert len({cell["radius"] for cell in health["accuracy"]}) > 10
    assert {known["id"] for known in health["access_points"]} == set(office.ap_ids)
    points = viewer.get("signal", params={"ap": ap}).json()["points"]
    loudest = max(points, key=lambda point: point["dbm"])
    assert np.hypot(loudest["x"] - router.x_m, loudest["y"] - router.y_m) < 4

    server.admin.patch(f"/v1/sites/{site.name}", json={"ignored": [ap]}).raise_for_status()
    site.admin.post("survey", json=[{"wifi": office_survey.as_dict(0), "x": 1, "y": 1}])
    listed = until(lambda: health_of(2))["access_points"]
    assert [known["id"] for known in listed if known["ignored"]] == [ap]
    assert n_covered() == len(office_survey) + 1
