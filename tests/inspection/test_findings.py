"""Each finding, with a fault planted in a simulated survey."""

from dataclasses import replace

import numpy as np
import pytest

from wayfix import InputError, Scans
from wayfix.analysis.diagnostics import inspect
from wayfix.simulate import people
from wayfix.simulate.building import Building


def names(inspection, words):
    """What the one finding with these words in its title names."""
    (finding,) = (f for f in inspection.findings if words in f.title)
    return [item.name for item in finding.items]


def titles(inspection):
    return [finding.title for finding in inspection.findings]


def with_levels(scans, rss_dbm, extra=()):
    plain = Scans.from_array(rss_dbm, [*scans.ap_ids, *extra])
    return replace(
        scans, **{n: getattr(plain, n) for n in ("ap_ids", "offsets", "ap_index", "rss_dbm")}
    )


def relabelled(scans, rows, **labels):
    return Scans.concat([scans[~rows], scans[rows].with_labels(**labels)])


def at(scans, *xy_m):
    return (scans.xy_m == xy_m).all(axis=1)


def campus():
    offices = (Building.office(4, 1, 10, seed) for seed in (1, 2))
    return Scans.concat(
        [people.survey(b).with_labels(building=n) for n, b in zip("AB", offices, strict=True)]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_survey_raises_no_alarm(seed):
    building = Building.office(rooms_per_side=5, seed=seed)
    assert titles(inspect(people.survey(building), people.traffic(building, 200))) == []


def test_clean_surveys_of_other_shapes_raise_no_alarm(office, office_survey):
    rooms = office_survey.with_labels(xy_m=np.nan)
    mixed = relabelled(office_survey, office_survey.xy_m[:, 0] > 18, xy_m=np.nan)
    for survey in (rooms, rooms.with_labels(time_s=np.nan), mixed, campus()):
        assert titles(inspect(survey)) == []
    assert titles(inspect(people.traffic(office, 300, scans_per_stay=1))) == []
    assert titles(inspect(rooms, people.traffic(office, 100).without_places())) == []


def test_dead_stuck_and_copied_columns(office_survey):
    rss_dbm = office_survey.to_array()
    extra = np.column_stack([np.full((len(rss_dbm), 2), [np.nan, -50]), rss_dbm[:, 0]])
    survey = with_levels(office_survey, np.hstack([rss_dbm, extra]), ["off", "stuck", "twin"])
    inspection = inspect(survey)
    assert names(inspection, "never heard") == ["off"]
    assert names(inspection, "stuck") == ["stuck"]
    assert names(inspection, "two names") == ["twin"]


def test_an_access_point_that_dies_between_two_rounds(office, office_survey):
    second = people.survey(office, seed=1)
    second = second.keep_readings(second.ap_index != 0).with_labels(time_s=second.time_s + 1e6)
    inspection = inspect(Scans.concat([office_survey, second]))
    assert names(inspection, "fell silent") == office.ap_ids[:1]


def test_an_access_point_gone_from_later_scans(office, office_survey):
    later = people.traffic(replace(office, routers=office.routers[1:]), 150).without_places()
    inspection = inspect(office_survey, later)
    assert names(inspection, "gone") == office.routers[0].ap_ids
    assert len(inspection.findings) == 1


def test_a_sample_of_many_later_scans_shows_a_shift(office, office_survey, monkeypatch):
    monkeypatch.setattr("wayfix.analysis.diagnostics.comparison.LEAST_LOCATED", 60)
    monkeypatch.setattr("wayfix.analysis.diagnostics.comparison.LOCATED_PER_SPOT", 0)
    later = replace(office_survey, rss_dbm=office_survey.rss_dbm - 6).without_places()
    comparison = inspect(office_survey, later).comparison
    assert 20 < comparison.n_spots <= 60
    assert -7.5 < comparison.shift_db < -4


def test_access_points_that_later_scans_did_not_go_near_are_not_dead():
    building = Building.office(rooms_per_side=14, n_floors=1, routers_per_floor=24)
    survey, later = people.survey(building), people.traffic(building, 600)
    later = later[later.xy_m[:, 0] < 18].without_places()
    assert len(later.heard_aps()) < len(survey.heard_aps()) - 5
    inspection = inspect(survey, later)
    assert titles(inspection) == []
    for test in ("mann_whitney_q", "ks_q"):
        assert np.nanmin([row[test] for row in inspection.comparison.access_points]) > 0.05


def test_repeated_scans(office_survey):
    survey = Scans.concat([office_survey, office_survey[np.zeros(20, int)]])
    assert names(inspect(survey), "repeated") == ['floor 0, "room 0.01", at (1.5, 1.5)']


def test_a_cached_scan_at_the_next_spot(office_survey):
    cached = office_survey[4].with_labels(xy_m=(1.5, 4.5))
    assert len(names(inspect(Scans.concat([office_survey, cached])), "Identical")) == 1


def test_a_spot_that_hears_too_little(office_survey):
    deaf = at(office_survey, 1.5, 1.5)[office_survey.scan_index] & (office_survey.ap_index > 1)
    (name,) = names(inspect(office_survey.keep_readings(~deaf)), "too few routers")
    assert name.endswith("(1.5, 1.5)")


def test_a_mistyped_coordinate(office_survey):
    survey = relabelled(office_survey, at(office_survey, 13.5, 4.5), xy_m=(135, 4.5))
    assert names(inspect(survey), "far from any") == ['floor 0, "room 0.05", at (135.0, 4.5)']


def test_a_room_with_too_few_scans(office_survey):
    attic = office_survey[:2].with_labels(xy_m=np.nan, room="attic")
    survey = Scans.concat([office_survey[2:], attic])
    assert names(inspect(survey), "too few scans") == ['floor 0, "attic"']


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ({"xy_m": (27, 15), "room": "room 0.10"}, '"room 0.10", at (27.0, 15.0)'),
        ({"room": "room 0.10"}, '"room 0.10", at (1.5, 1.5)'),
    ],
)
def test_a_mislabelled_point(office_survey, labels, name):
    survey = relabelled(office_survey, at(office_survey, 1.5, 1.5), **labels)
    assert names(inspect(survey), "mislabelled") == [f"floor 0, {name}"]


@pytest.mark.parametrize("timed", [True, False])
def test_scans_filed_under_the_wrong_room(office_survey, timed):
    survey = relabelled(office_survey, at(office_survey, 1.5, 1.5), room="room 0.10")
    survey = survey.with_labels(xy_m=np.nan, time_s=survey.time_s if timed else np.nan)
    assert names(inspect(survey), "mislabelled") == ['floor 0, "room 0.10"']


def test_a_point_on_the_wrong_floor():
    survey = people.survey(Building.office(rooms_per_side=4)).with_labels(room=None)
    survey = relabelled(survey, at(survey, 4.5, 4.5) & (survey.floor == "0"), floor=1)
    assert names(inspect(survey), "mislabelled") == ["floor 1, at (4.5, 4.5)"]


@pytest.mark.parametrize("n_scans", [1, 5])  # Five make the two buildings one part.
def test_a_point_in_the_wrong_building(n_scans):
    survey = campus()
    survey = relabelled(survey, np.arange(len(survey)) < n_scans, building="B", time_s=0)
    (name,) = names(inspect(survey), "mislabelled")
    assert name.startswith("building B")


def test_two_names_for_one_room(office):
    survey = people.traffic(office, 300).with_labels(xy_m=np.nan)
    every_other = np.arange(len(survey)) // 3 % 2 == 0
    inspection = inspect(relabelled(survey, every_other & (survey.room == "room 0.01"), room="den"))
    assert names(inspection, "sound alike") == ['floor 0, "den" and floor 0, "room 0.01"']
    assert len(inspection.findings) == 1


def test_a_router_turned_up(office, office_survey):
    louder = office.with_changed(0, power_dbm=office.routers[0].power_dbm + 10)
    inspection = inspect(office_survey, people.traffic(louder, 200))
    assert names(inspection, "levels have changed") == office.routers[0].ap_ids
    most = max(inspection.comparison.access_points, key=lambda row: row["shift_db"])
    assert most["ap"] in office.routers[0].ap_ids
    assert most["shift_db"] == pytest.approx(10, abs=2)
    assert max(most["mann_whitney_q"], most["ks_p"], most["wilcoxon_q"]) < 0.05


def test_a_phone_that_reads_everything_lower(office, office_survey):
    later = people.survey(office, seed=1).without_places()
    inspection = inspect(office_survey, replace(later, rss_dbm=later.rss_dbm - 8))
    assert titles(inspection) == ["All levels have shifted"]
    assert inspection.comparison.shift_db == pytest.approx(-8, abs=1)


def test_later_scans_from_another_site(office_survey):
    inspection = inspect(office_survey, people.traffic(Building.office(seed=9), 30))
    assert titles(inspection) == ["Later scans do not sound like the surveyed site"]


def test_unusable_input_is_refused(office_survey):
    with pytest.raises(InputError, match="x and y"):
        inspect(office_survey.without_places())
    with pytest.raises(InputError, match="later scans"):
        inspect(office_survey, office_survey[:0])
