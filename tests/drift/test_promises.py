"""What adapting must never do, and what it must survive. All sites here are simulated."""

import io
from dataclasses import replace

import numpy as np
import pytest

import wayfix
from wayfix import Scans
from wayfix.drift.knowledge import Trust
from wayfix.model import file
from wayfix.simulate import people
from wayfix.simulate.building import Building
from wayfix.simulate.campus import Campus


def traffic(building, seed=1, n_stays=400):
    return people.traffic(building, n_stays, seed=seed).without_places()


def scores(model, building):
    return wayfix.evaluate(model, people.traffic(building, 600, 1, seed=99)).overall


@pytest.fixture(scope="module")
def long_office():
    return Building.office(rooms_per_side=14, n_floors=2, routers_per_floor=18, seed=5)


@pytest.fixture(scope="module")
def long_model(long_office):
    return wayfix.fit(people.survey(long_office), method="knn")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "subset", ["all", "one end", "corridor", "deaf phone", "twenty", "no times"]
)
def test_nothing_is_reported_or_refitted_when_nothing_changed(
    long_office, long_model, subset, seed
):
    scans = people.traffic(long_office, 1000, seed=seed)
    chosen = {
        "one end": (scans.xy_m[:, 0] < 15) & (scans.floor == "0"),
        "corridor": scans.room == "corridor 1",
        "deaf phone": scans.device == "phone 4",
        "twenty": slice(20),
    }.get(subset, slice(None))
    scans = scans[chosen].without_places()
    if subset == "no times":
        scans = scans.with_labels(device=None, time_s=np.nan)
    model = long_model.adapt(scans)
    assert not model.changes, str(model.changes)
    assert model.changes.parts_refitted == 0


def test_a_device_without_the_second_band_switches_nothing_off(long_office, long_model):
    scans = traffic(long_office, n_stays=2000)
    scans = scans[scans.device == "phone 1"].on_aps(
        [router.ap_ids[0] for router in long_office.routers]
    )
    assert not long_model.adapt(scans).changes


def test_scans_from_another_building_teach_nothing(office_model):
    changes = office_model.adapt(traffic(Building.office(seed=8))).changes
    assert not changes
    assert (changes.scans_used, changes.scans_elsewhere, changes.parts_refitted) == (0, 1200, 0)


def test_a_flood_from_one_odd_device_drags_nothing(office, office_model):
    changed = office.with_replaced([0], seed=1)
    odd = changed.with_changed(2, power_dbm=-20).with_changed(3, power_dbm=-70)
    flood = people.stays(odd, np.full((1, 2), 5.0), np.zeros(1, int), np.zeros(1, int), 30_000, 1)
    model = office_model.adapt(
        Scans.concat([traffic(changed), flood.without_places().with_labels(device="odd")])
    )
    assert model.changes.gone == office.routers[0].ap_ids
    assert model.changes.moved == model.changes.shifted == []
    assert scores(model, changed).mean_m < 1.05 * scores(office_model, changed).mean_m


@pytest.mark.parametrize("rooms_only", [False, True])
def test_it_survives_the_replacement_of_every_router(office, office_survey, rooms_only):
    first = model = wayfix.fit(
        office_survey.with_labels(xy_m=np.nan) if rooms_only else office_survey
    )
    building = office
    for quarter in range(4):
        assert quarter > 1 or not model.changes.resurvey
        building = building.with_replaced(range(quarter, 16, 4), seed=quarter)
        model = model.adapt(traffic(building, seed=quarter))
    before, after = scores(first, office), scores(model, building)
    assert not set(model.ap_ids) & set(office.ap_ids)
    assert after.unknown_rate == 0
    assert after.room_rate > before.room_rate - 0.15
    assert "need a short new survey" in str(model.changes)
    if not rooms_only:
        assert after.mean_m < 1.6 * before.mean_m
        assert after.radius_rate >= 0.85


def test_a_short_walk_repairs_its_area(office, office_survey, office_model):
    changed = office.with_replaced(range(16), seed=1)
    walk = people.survey(changed, scans_per_spot=3, seed=5)
    walk = walk[walk.xy_m[:, 0] < 12]
    model = office_model.adapt(walk)
    test = people.traffic(changed, 600, 1)
    assert model.changes.scans_labelled == len(walk)
    assert len(model.survey) == len(office_survey) + len(walk)
    assert wayfix.evaluate(model, test[test.xy_m[:, 0] < 11]).overall.mean_m < 2.3
    (area,) = model.changes.resurvey
    assert area.bounds_m[0] > 12


def test_the_file_holds_no_devices_or_times(office, office_model, tmp_path):
    scans = people.traffic(office.with_replaced([0], seed=1))
    office_model.adapt(Scans.concat([scans[:30], scans[30:].without_places()])).save(tmp_path / "m")
    arrays = file.read(io.BytesIO((tmp_path / "m").read_bytes()), "m")
    assert np.count_nonzero(arrays["knowledge0/ledger/trust"] != Trust.SURVEYED) > 100
    assert np.isnan(arrays["knowledge0/scans/time_s"]).all()
    assert not any(b"phone" in arrays[name].tobytes() for name in arrays)


def test_a_hundred_updates_take_the_room_of_five(office, office_survey, tmp_path):
    model, building, sizes = wayfix.fit(office_survey, method="knn"), office, {}
    for update in range(1, 101):
        building = building.with_replaced([update % 16], seed=update)
        model = model.adapt(traffic(building, seed=update, n_stays=150))
        if update in (5, 100):
            model.save(tmp_path / "m")
            sizes[update] = (tmp_path / "m").stat().st_size
    assert sizes[100] < 1.3 * sizes[5]
    assert scores(model, building).unknown_rate == 0


def test_only_the_building_that_changed_is_refitted():
    east, west, north = (Building.office(3, 1, 8, seed) for seed in range(3))
    survey = Scans.concat(
        [people.survey(b).with_labels(building=n) for n, b in (("E", east), ("W", west))]
    )
    model, in_west = wayfix.fit(survey), traffic(west)
    adapted = model.adapt(Scans.concat([traffic(east.with_replaced([0], seed=1)), in_west]))
    assert adapted.changes.parts_refitted == 1
    assert list(adapted.locate(in_west)) == list(model.locate(in_west))

    grown = adapted.adapt(people.survey(north).with_labels(building="N"))
    assert grown.changes.parts_refitted == 1
    assert set(grown.locate(traffic(north)).building) == {"N"}


def test_a_walker_is_not_taken_for_a_still_device(office, office_model):
    x_m = 15 + 14 * np.sin(np.arange(900) / 5)
    xy_m, zeros = np.column_stack([x_m, 8.5 + 7 * np.sin(np.arange(900) / 17)]), np.zeros(900, int)
    changed = office.with_replaced([0, 1, 2, 3], seed=1)
    walk = replace(
        people.stays(changed, xy_m, zeros, zeros, 1, seed=1), time_s=3.0 * np.arange(900)
    )
    model = office_model.adapt(walk.without_places())
    assert scores(model, changed).mean_m < 1.15 * scores(office_model, office).mean_m


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_few_loud_readings_of_a_neighbours_router_are_no_change(seed):
    campus = Campus(4, n_floors=1, seed=seed)
    model = wayfix.fit(campus.survey(600), method="knn")
    changes = model.adapt(campus.traffic(100, 5).without_places()).changes
    assert not changes.moved + changes.shifted
