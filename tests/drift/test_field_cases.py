"""Faults that users of other products reported, replayed in a simulated home of five rooms."""

import numpy as np
import pytest

import wayfix
from wayfix import Scans

ROOMS = ["kitchen", "office", "hall", "bath", "bedroom"]
# Each access point's position along the row of rooms. The first two are one dual-band router.
APS = {"02:00:00:aa:00:01": 0, "02:00:00:aa:00:02": 0}
APS |= {f"02:00:00:00:0{n}:00": at for n, at in enumerate([0.2, 1, 1.6, 2.2, 2.8, 3.4, 4, 4.6])}
BAND_1, BAND_2, A, *OTHERS = APS


def scans_in(rooms, count=30, seed=1, aps=APS, extra_db=None, **constant_dbm):
    rng, at = np.random.default_rng(seed), np.repeat([ROOMS.index(room) for room in rooms], count)
    levels = -42 - 13.0 * abs(at[:, None] - np.array(list(aps.values())))
    levels += [(extra_db or {}).get(ap, 0) for ap in aps]
    levels = np.column_stack([levels, *(np.full(len(at), dbm) for dbm in constant_dbm.values())])
    levels = rng.normal(levels, 3).round()
    return Scans.from_array(
        np.where(levels > -92, levels, np.nan), [*aps, *constant_dbm], room=np.array(ROOMS)[at]
    )


def right_share(model, scans):
    return np.mean(model.locate(scans).room == scans.room)


@pytest.fixture(scope="module")
def model():
    return wayfix.fit(scans_in(ROOMS, seed=0))


def test_half_of_the_access_points_are_switched_off(model):
    usual = scans_in(ROOMS)
    scans = usual.on_aps(list(APS)[::2])
    assert right_share(model, scans) > 0.9
    assert model.locate(scans).confidence.mean() < model.locate(usual).confidence.mean()
    adapted = model.adapt(scans.without_places())
    assert adapted.changes.gone == sorted(list(APS)[1::2])
    assert right_share(adapted, scans) > 0.95


def test_a_dual_band_router_is_carried_to_another_address(model):
    strangers = {f"stranger{n}": -55 - 4 * n for n in range(6)}
    scans = scans_in(["kitchen"], 200, aps={BAND_1: 0, BAND_2: 0}, **strangers).without_places()
    assert not model.locate(scans).known.any()
    adapted = model.adapt(scans)
    assert not adapted.changes
    assert adapted.ap_ids == model.ap_ids


def test_an_access_point_is_carried_from_the_first_room_to_the_fifth(model):
    scans = scans_in(ROOMS, aps=APS | {A: 4})
    assert right_share(model, scans[scans.room == "bedroom"]) > 0.9
    adapted = model.adapt(scans.without_places())
    assert (adapted.changes.moved, adapted.changes.gone, adapted.changes.shifted) == ([A], [], [])
    assert right_share(adapted, scans) > 0.95


def test_a_hotspot_that_was_in_the_kitchen_turns_up_in_the_hall():
    survey = Scans.concat([scans_in(ROOMS[:1], Hotspot=-35), scans_in(ROOMS[1:])])
    in_the_hall, model = scans_in(["hall"], seed=2, Hotspot=-35), wayfix.fit(survey)
    assert right_share(model, in_the_hall) > 0.9
    for ignoring in (wayfix.fit(survey, ignore=["HOTSPOT"]), model.adapt(ignore=["hotspot"])):
        assert "Hotspot" not in ignoring.ap_ids
        assert list(ignoring.locate(in_the_hall)) == list(
            ignoring.locate(in_the_hall.on_aps(list(APS)))
        )
    assert "Hotspot" in ignoring.adapt(unignore=["Hotspot"]).ap_ids


def test_an_access_point_is_8_db_weaker_everywhere(model):
    scans = scans_in(ROOMS, extra_db={A: -8})
    assert right_share(model, scans) > 0.95
    adapted = model.adapt(scans.without_places())
    assert (adapted.changes.shifted, adapted.changes.moved, adapted.changes.gone) == ([A], [], [])
    assert right_share(adapted, scans) > 0.95


def test_twenty_strangers_and_one_faint_friend(model):
    assert not model.locate_one({f"stranger{n}": -70 for n in range(20)} | {A: -92}).known
