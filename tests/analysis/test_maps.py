import numpy as np
import pytest

import wayfix
from wayfix.analysis.maps import cells, coverage, gaps
from wayfix.analysis.maps.model_maps import ModelMaps
from wayfix.analysis.maps.storeys import Storey
from wayfix.core.places import Places, nearest
from wayfix.simulate import people


def surveyed(xy_m, **labels):
    xy_m = np.reshape(xy_m, (-1, 2))
    return wayfix.Scans.from_readings(len(xy_m), [], [], [], [], xy_m=xy_m, **labels)


def box(west, south, east, north):
    return np.array([[west, south], [east, south], [east, north], [west, north]], float)


def positions(points):
    return np.array([(point.x, point.y) for point in points])


def test_expected_accuracy_is_worse_where_fixes_are(office):
    west = [i for i, router in enumerate(office.routers) if router.x_m < 10]
    ignored = set(office.ap_ids) - {ap for i in west for ap in office.routers[i].ap_ids}
    model = wayfix.fit(people.survey(office), ignore=ignored, method="powed-knn")
    accuracy, test = ModelMaps(model).accuracy, people.traffic(office, 2000, 1)
    errors_m = np.linalg.norm(model.locate(test).xy_m - test.xy_m, axis=1)
    cell = nearest(positions(accuracy), test.xy_m, 1)[1][:, 0]
    expected_m = np.array([point.radius for point in accuracy])[cell]
    best, worst = np.quantile(expected_m, [0.25, 0.75])
    assert np.nanmean(errors_m[expected_m > worst]) > 1.3 * np.nanmean(errors_m[expected_m < best])
    assert (errors_m <= expected_m).mean() > 0.8


def test_the_maps_cover_the_surveyed_area_and_little_more(office, office_model):
    maps = ModelMaps(office_model)
    xy_m = positions(maps.accuracy)
    assert len(xy_m) * maps.spacing_m**2 == pytest.approx(office.size_m.prod(), rel=0.15)
    assert (xy_m > -1).all()
    assert (xy_m < office.size_m + 1).all()


def test_signal_maps_follow_the_truth_for_surveyed_and_learned_access_points(office, office_survey):
    renewed = office.with_replaced([0, 1], seed=1)
    model = wayfix.fit(office_survey, method="powed-knn")
    maps = ModelMaps(model.adapt(people.traffic(renewed).without_places()))
    listed = [ap.id for ap in maps.access_points]
    for router in renewed.routers[0], renewed.routers[5]:
        ap = router.ap_ids[0]
        signal = maps.signal(ap.upper())
        true_dbm = renewed.mean_dbm(positions(signal), np.zeros(len(signal), int))
        mapped_dbm = [point.dbm for point in signal]
        assert np.corrcoef(mapped_dbm, true_dbm[:, renewed.ap_ids.index(ap)])[0, 1] > 0.9
        assert ap in listed
    assert office.routers[0].ap_ids[0] not in listed
    assert maps.signal("never heard") == []


def test_a_survey_of_rooms_has_levels_by_room_and_no_accuracy(office, office_survey):
    ap = office.ap_ids[0]
    rooms = office_survey.with_labels(xy_m=np.nan)
    maps = ModelMaps(wayfix.fit(rooms, method="knn", ignore=[ap, "unheard"]))
    assert (maps.accuracy, maps.spacing_m) == ([], None)
    loudest = max(maps.signal(ap), key=lambda point: point.dbm)
    router = office.routers[0]
    assert loudest.room == office.rooms_at(np.array([[router.x_m, router.y_m]]), [0])[0]
    assert loudest.x is None
    assert maps.access_points[-1] == ("unheard", 0, None)


def test_maps_of_a_huge_site_stay_small():
    rng = np.random.default_rng(0)
    parts = [Places.of(surveyed(rng.uniform(0, 200, (900, 2)), building=n)) for n in range(8)]
    grid = cells.Cells.around(parts)
    assert cells.MAX_CELLS / 3 < len(grid.xy_m) <= cells.MAX_CELLS
    assert len(set(grid.building)) == 8
    spots = coverage.spots(surveyed(rng.uniform(0, 500, (30_000, 2))))
    assert len(spots) <= coverage.MAX_SPOTS
    assert sum(spot.scans for spot in spots) == 30_000


def test_rooms_count_the_scans_in_their_zones_and_under_their_names():
    survey = surveyed(
        [(1, 1), (2, 1), (1, 1), (np.nan, np.nan)], floor=[1, 1, 2, 1], room=[None] * 3 + ["attic"]
    )
    storey = Storey("1", None, zones=[("hall", box(0, 0, 4, 4)), ("shop", box(4, 0, 8, 4))])
    assert coverage.rooms(survey, [storey]) == [("attic", 1), ("hall", 2), ("shop", 0)]


def test_following_the_suggestions_covers_every_zone_and_ends():
    zones = [("hall", box(0, 0, 20, 10)), ("cupboard", box(20, 0, 20.8, 0.8))]
    storey, visited = Storey("1", None, None, zones), []
    while spots := gaps.next_spots(surveyed(visited, floor=1), [storey]):
        visited.append(spots[0][:2])
        assert len(visited) < 30
    assert set(storey.rooms_at(np.array(visited))) == {"hall", "cupboard"}


def test_without_a_plan_the_biggest_hole_in_the_survey_comes_first():
    grid = np.mgrid[0:60:2, 0:30:2].reshape(2, -1).T
    holes = [
        np.linalg.norm(grid - at, axis=1) < size for at, size in (((11, 10), 3.5), ((40, 14), 4.4))
    ]
    spots = gaps.next_spots(surveyed(grid[~holes[0] & ~holes[1]] + 4e6, floor="B1"), [])
    assert np.linalg.norm(positions(spots)[0] - 4e6 - (40, 14)) < 2
    assert spots[0].floor == "B1"


def test_a_survey_along_a_line_or_by_name_gets_sensible_advice():
    assert gaps.next_spots(surveyed([(x, 0) for x in range(9)]), []) == []
    survey = surveyed([(np.nan, np.nan)] * 23, room=["hall"] * 20 + ["shop"] * 2 + ["attic"])
    assert [(spot.room, spot.x) for spot in gaps.next_spots(survey, [])] == [
        ("attic", None),
        ("shop", None),
    ]
