import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import wayfix
from wayfix import Fix, InputError, Scans
from wayfix.simulate import people
from wayfix.simulate.building import Building

A, B, C = (f"02:00:00:00:00:0{n}" for n in (1, 2, 3))


@pytest.fixture(scope="module")
def scans(office):
    return people.traffic(office, n_stays=600, scans_per_stay=1)


def test_it_beats_both_baselines_on_a_simulated_office(office_model, office_survey, scans):
    ours = wayfix.evaluate(office_model, scans).overall
    for method in ("knn", "powed-knn"):
        theirs = wayfix.evaluate(wayfix.fit(office_survey, method=method), scans).overall
        assert ours.mean_m < 0.92 * theirs.mean_m
    assert ours.unknown_rate == 0
    assert ours.room_rate > 0.7


def test_the_radius_holds_and_is_larger_where_errors_are(office_model, scans):
    evaluation = wayfix.evaluate(office_model, scans)
    assert evaluation.overall.radius_rate >= 0.85
    # A spot held out of a regular grid is harder than any real one, so here it is generous.
    assert np.median(evaluation.fixes.radius) < 2.2 * np.percentile(evaluation.errors_m, 90)
    wide = evaluation.fixes.radius > np.median(evaluation.fixes.radius)
    assert evaluation.errors_m[wide].mean() > evaluation.errors_m[~wide].mean()


def test_one_scan_gets_the_same_fix_as_in_a_batch(office_model, scans):
    for row, fix in enumerate(office_model.locate(scans[:20])):
        shouted = {ap.upper().replace(":", "-"): dbm for ap, dbm in scans.as_dict(row).items()}
        assert office_model.locate_one(shouted) == pytest.approx(fix, abs=1e-3)


def test_the_seed_decides_the_model_whatever_the_cores_or_columns(office_survey, tmp_path):
    survey = office_survey[:100]
    wayfix.fit(survey).save(tmp_path / "first")
    with threadpool_limits(1):
        wayfix.fit(survey.on_aps(survey.ap_ids[::-1])).save(tmp_path / "again")
    wayfix.fit(survey, seed=1).save(tmp_path / "other")
    first, again, other = ((tmp_path / name).read_bytes() for name in ("first", "again", "other"))
    assert first == again != other


def test_a_scan_from_elsewhere_or_of_nothing_is_unknown(office_model):
    strangers = {f"stranger {n}": -50 - 2 * n for n in range(20)}
    assert office_model.locate_one(strangers) == Fix()
    assert office_model.locate_one({}) == Fix()
    assert office_model.locate_one(strangers | {office_model.ap_ids[0]: -92}) == Fix()
    assert len(office_model.locate(Scans.from_dicts([]))) == 0


@pytest.mark.parametrize("level", ["loud", float("inf"), [1], 70])
def test_a_level_that_is_not_dbm_is_refused(office_model, level):
    with pytest.raises(InputError, match="dBm"):
        office_model.locate_one({A: level})


@pytest.mark.parametrize("method", ["wayfix", "knn", "powed-knn"])
def test_one_labelled_scan_is_a_survey(method):
    survey = Scans.from_dicts([{"x": 2, "y": 3, "floor": "B1", "room": "Küche", A: -50}])
    fix = wayfix.fit(survey, method=method).locate_one({A: -55})
    assert fix[:5] == (2, 3, "B1", None, "Küche")
    assert 0 < fix.radius < 10


def test_rooms_only(office_survey, scans):
    model = wayfix.fit(office_survey.with_labels(xy_m=np.nan))
    fixes = model.locate(scans)
    assert np.isnan([fixes.x, fixes.y, fixes.radius]).all()
    assert np.mean(fixes.room == scans.room) > 0.7


def test_scans_may_differ_in_which_labels_they_have(office_survey, scans):
    kind = np.arange(len(office_survey)) % 3
    unmeasured = office_survey.room == "room 0.01"
    survey = office_survey.with_labels(
        xy_m=np.where(((kind == 0) | unmeasured)[:, None], np.nan, office_survey.xy_m),
        room=np.where((kind == 1) & ~unmeasured, None, office_survey.room),
        floor=np.where(kind == 0, None, office_survey.floor),
    )
    fixes = wayfix.fit(survey).locate(scans)
    assert set(fixes.floor) == {"0"}
    assert np.mean(fixes.room == scans.room) > 0.7
    assert np.nanmean(np.linalg.norm(fixes.xy_m - scans.xy_m, axis=1)) < 2.5
    assert np.isnan(fixes.x[(fixes.room == "room 0.01") & (fixes.confidence > 0.95)]).all()


def test_a_campus_is_split_and_each_scan_finds_its_building():
    buildings = {
        name: Building.office(2, 2, 5, seed) for seed, name in enumerate(["East", "West", "9"])
    }
    survey, scans = (
        Scans.concat([make(b).with_labels(building=name) for name, b in buildings.items()])
        for make in (lambda b: people.survey(b, 5), lambda b: people.traffic(b, 50))
    )
    model = wayfix.fit(survey)
    scores = wayfix.evaluate(model, scans).overall
    assert model._site.n_parts == 3
    assert scores.building_rate == 1
    assert scores.floor_rate > 0.95


def test_wings_that_sound_alike_stay_one_part(office_survey, scans):
    def winged(scans):
        return scans.with_labels(building=np.where(scans.xy_m[:, 0] < 12, "west", "east"))

    model = wayfix.fit(winged(office_survey), method="knn")
    assert model._site.n_parts == 1
    assert wayfix.evaluate(model, winged(scans)).overall.building_rate > 0.9


def test_a_survey_without_labels_or_readings_is_refused(office_survey):
    with pytest.raises(InputError, match="x and y, or with a room"):
        wayfix.fit(office_survey.without_places())
    with pytest.raises(InputError, match="heard"):
        wayfix.fit(office_survey.on_aps([]))
    with pytest.raises(InputError, match=r"wayfix\.read"):
        wayfix.fit("survey.csv")


def test_progress_adds_up_to_one(office_survey):
    fractions = []
    wayfix.fit(office_survey[:60], progress=fractions.append)
    assert sum(fractions) == pytest.approx(1)
