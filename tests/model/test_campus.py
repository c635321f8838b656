"""Simulated campuses and halls, with kNN standing in for the slow default engine."""

import numpy as np
import pytest

import wayfix
from wayfix.core.places import nearest
from wayfix.model import file, partition
from wayfix.model.margins import without_margin
from wayfix.simulate.campus import Campus

CAMPUS = Campus(6)
HALL = {"n_buildings": 1, "n_floors": 1, "size_m": (180, 84), "routers_per_floor": 90}


@pytest.fixture(scope="module")
def campus_survey():
    return CAMPUS.survey(1500)


@pytest.fixture(scope="module")
def campus_model(campus_survey):
    return wayfix.fit(campus_survey, method="knn")


@pytest.fixture(scope="module")
def hall_survey():
    return Campus(**HALL).survey(8400, spacing_m=3)[::5].with_labels(building=None)


@pytest.fixture(scope="module")
def hall_model(hall_survey):
    return wayfix.fit(hall_survey, method="knn")


def errors_m(model, scans):
    return np.linalg.norm(model.locate(scans).xy_m - scans.xy_m, axis=1)


def near_a_seam(model, scans):
    owns = (without_margin(knowledge.survey) for _, knowledge in model.parts())
    gaps_m = np.sort([nearest(own.xy_m, scans.xy_m, 1)[0][:, 0] for own in owns], axis=0)
    return gaps_m[1] < 6


def sorted_rows(scans):
    return sorted(
        (*scans.xy_m[row], *sorted(scans.as_dict(row).items())) for row in range(len(scans))
    )


def test_scans_indoors_and_between_buildings_go_to_the_nearest(campus_model):
    beside_m = np.linspace((5, 18), (55, 18), 50)  # Two metres from the first; ten from the next.
    ground = np.zeros(100, int)
    between = CAMPUS.stays(np.vstack([beside_m, beside_m + np.array([0, 8])]), ground, ground, 1, 2)
    assert list(between.building[[0, -1]]) == ["B1", "B2"]
    for scans in (CAMPUS.traffic(600), between):
        assert np.mean(campus_model.locate(scans).building == scans.building) >= 0.99


def test_a_part_does_without_faint_neighbours_but_the_survey_keeps_them(
    campus_model, campus_survey
):
    for part, knowledge in campus_model.parts():
        assert 200 < len(part.ap_ids) < 0.75 * len(knowledge.scans.ap_ids)
    assert len(campus_model.ap_ids) == 1200
    assert len(campus_model.survey.rss_dbm) == len(campus_survey.rss_dbm)


def test_adapting_an_unchanged_building_refits_nothing(campus_model):
    scans = CAMPUS.traffic(1800, 2)
    adapted = campus_model.adapt(scans[scans.building == "B2"].without_places())
    assert (adapted.changes.parts_refitted, adapted.changes.new) == (0, [])


@pytest.mark.parametrize("rooms_only", [False, True])
def test_without_the_column_a_campus_falls_into_its_buildings(campus_survey, rooms_only):
    survey = campus_survey.with_labels(building=None, room=campus_survey.spot_ids())
    model = wayfix.fit(survey.with_labels(xy_m=np.nan) if rooms_only else survey, method="knn")
    building_of = dict(zip(survey.room, campus_survey.building, strict=True))
    assert len(model.parts()) == CAMPUS.n_buildings
    for part, _ in model.parts():
        counts = np.unique([building_of[room] for room in part.places.room], return_counts=True)[1]
        assert counts.max() > 0.97 * counts.sum()
    assert (len(model.survey), model.has_positions) == (len(survey), not rooms_only)


def test_the_building_next_door_is_unknown_but_new_routers_are_not(campus_survey):
    model = wayfix.fit(campus_survey[campus_survey.building == "B2"], method="knn")
    scans, later = CAMPUS.traffic(1200), Campus(6, renewed_share=0.5).traffic(1200)
    assert model.locate(scans[np.isin(scans.building, ["B1", "B3", "B5"])]).known.mean() < 0.1
    assert model.locate(scans[scans.building == "B2"]).known.all()
    assert model.locate(later[later.building == "B2"]).known.mean() > 0.98


def test_a_hall_is_split_and_its_seams_do_not_show(hall_model, hall_survey, monkeypatch):
    monkeypatch.setattr(partition, "MAX_CELLS", np.inf)
    whole = wayfix.fit(hall_survey, method="knn")
    scans = Campus(**HALL).traffic(3000)
    scans = scans[scans.n_heard > 0]
    off_m, is_near = errors_m(hall_model, scans), near_a_seam(hall_model, scans)
    assert len(hall_model.parts()) > len(whole.parts())
    assert is_near.sum() > 100
    # Seams run where routers are few, so compare with one part on the same scans.
    for rows in (is_near, ~is_near):
        assert off_m[rows].mean() < 1.02 * errors_m(whole, scans[rows]).mean()
    for row, fix in enumerate(hall_model.locate(scans[is_near][:20])):
        assert hall_model.locate_one(scans[is_near].as_dict(row)) == pytest.approx(fix, abs=1e-2)


def test_the_surveyors_own_hotspot_does_not_hold_a_hall_together(hall_survey):
    levels_dbm = np.column_stack([hall_survey.to_array(), np.full(len(hall_survey), -30)])
    survey = wayfix.Scans.from_array(levels_dbm, xy_m=hall_survey.xy_m)
    assert np.bincount(partition.part_ids(survey)).max() <= 1024


def test_the_survey_holds_no_scan_twice_even_after_additions(hall_model, hall_survey):
    assert sum(len(knowledge.survey) for _, knowledge in hall_model.parts()) > len(hall_survey)
    assert sorted_rows(hall_model.survey) == sorted_rows(hall_survey)
    added = Campus(**HALL).traffic(200).with_labels(building=None)
    model = wayfix.Model.from_bytes(hall_model.adapt(added).to_bytes())
    assert model.n_survey_scans == len(hall_survey) + len(added)
    assert sorted(map(tuple, model.survey.xy_m)) == sorted(
        map(tuple, np.vstack([hall_survey.xy_m, added.xy_m]))
    )
    at_seams = {tuple(xy_m) for xy_m in added.xy_m[near_a_seam(hall_model, added)]}
    holders = [at_seams & set(map(tuple, known.survey.xy_m)) for _, known in model.parts()]
    assert sum(map(len, holders)) > 1.5 * len(at_seams)


def test_a_labelled_scan_of_only_new_routers_joins_the_part_where_it_was_taken(hall_model):
    added = Campus(**HALL, renewed_share=1).traffic(20).with_labels(building=None)
    assert len(hall_model.adapt(added).parts()) == len(hall_model.parts())


def test_labelled_scans_join_the_building_that_they_name(campus_model):
    scans = CAMPUS.traffic(60)
    annex = Campus(1, seed=1, renewed_share=1).traffic(20).with_labels(building="B7")
    adapted = campus_model.adapt(wayfix.Scans.concat([scans[scans.building == "B2"], annex]))
    assert adapted.changes.parts_refitted == 2
    assert [set(known.survey.building) for _, known in adapted.parts()] == [
        {f"B{n}"} for n in range(1, 8)
    ]


def test_adapting_a_hall_helps_at_its_seams_too(hall_model):
    later = Campus(**HALL, renewed_share=0.3)
    adapted, scans = (
        hall_model.adapt(later.traffic(2000, 3).without_places()),
        later.traffic(2000, seed=2),
    )
    before_m, after_m = errors_m(hall_model, scans), errors_m(adapted, scans)
    is_near = near_a_seam(hall_model, scans)
    for rows in (is_near, ~is_near):
        assert np.nanmean(after_m[rows]) < 0.9 * np.nanmean(before_m[rows])
    gone = set(hall_model.ap_ids) - set(later.ap_ids)
    assert set(adapted.changes.gone) <= gone
    assert len(adapted.changes.gone) > 0.8 * len(gone)


def test_a_walk_is_tracked_across_seams(hall_model):
    path_m, ground = np.linspace((2, 20), (178, 60), 90), np.zeros(90, int)
    walk = Campus(**HALL).stays(path_m, ground, ground, 1, 3).with_labels(time_s=2 * np.arange(90))
    assert len(set(hall_model._site.route(walk))) > 1
    smoothed_m = np.linalg.norm(hall_model.locate(walk, smooth=True).xy_m - path_m, axis=1)
    assert smoothed_m.mean() < errors_m(hall_model, walk).mean()


def test_a_large_model_outlives_its_file(campus_model, tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MAX_BYTES_IN_MEMORY", 1000)
    campus_model.save(tmp_path / "site")
    loaded, scans = wayfix.load(tmp_path / "site"), CAMPUS.traffic(50)
    (tmp_path / "site").write_text("overwritten")
    assert list(loaded.locate(scans)) == list(campus_model.locate(scans))
