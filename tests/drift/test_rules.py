"""One simulated change for each row of the table of rules."""

from dataclasses import replace

import numpy as np
import pytest

import wayfix
from wayfix import Scans
from wayfix.drift.changes import HEADINGS
from wayfix.drift.findings import Sign
from wayfix.drift.knowledge import State
from wayfix.drift.rules import RULES
from wayfix.simulate import people

ROUTER = 1


def traffic(building, seed=1):
    return people.traffic(building, seed=seed).without_places()


def with_extra(scans, aps, rows, level_dbm):
    levels = np.full((len(scans), len(aps)), np.nan)
    levels[rows] = np.random.default_rng(0).normal(level_dbm, 2, levels[rows].shape).round()
    others = scans.on_aps([ap for ap in scans.ap_ids if ap not in aps])
    table = np.column_stack([others.to_array(), levels])
    return Scans.from_array(table, [*others.ap_ids, *aps], device=scans.device, time_s=scans.time_s)


@pytest.fixture(scope="module")
def worlds(office):
    """Traffic after each kind of change to one router."""
    router, usual = office.routers[ROUTER], traffic(office)
    far = {"x_m": (router.x_m + 15) % 30, "y_m": (router.y_m + 8) % 17}
    in_a_pocket = usual.device == "phone 1"
    return {
        "as surveyed": usual,
        "off": usual.on_aps([ap for ap in usual.ap_ids if ap not in router.ap_ids]),
        "weaker": traffic(office.with_changed(ROUTER, power_dbm=router.power_dbm - 8)),
        "carried off": traffic(office.with_changed(ROUTER, **far)),
        "renamed": traffic(office.with_changed(ROUTER, serial=7)),
        "replaced": traffic(office.with_changed(ROUTER, serial=7, shadow=7, **far)),
        "in a pocket": with_extra(usual, router.ap_ids, in_a_pocket, -40),
        "hotspot": with_extra(usual, ["hotspot"], in_a_pocket, -40),
        "faint stranger": with_extra(usual, ["faint"], slice(None, None, 5), -91),
    }


@pytest.fixture(scope="module")
def models(office_survey, worlds):
    """A model that holds the router to be in each state. The rules are the same for any method."""
    model = wayfix.fit(office_survey, method="knn")
    return {
        State.UNKNOWN: model,
        State.ACTIVE: model,
        State.GONE: model.adapt(worlds["off"]),
        State.TRAVELLING: model.adapt(worlds["in a pocket"]),
    }


def reported(model):
    return {name: items for name in HEADINGS if (items := getattr(model.changes, name))}


KNOWN_ROWS = {
    (State.ACTIVE, Sign.SILENT): ("off", "gone", False),
    (State.ACTIVE, Sign.OFF_LEVEL): ("weaker", "shifted", True),
    (State.ACTIVE, Sign.ELSEWHERE): ("carried off", "moved", True),
    (State.ACTIVE, Sign.ROAMING): ("in a pocket", "travelling", False),
    (State.GONE, Sign.AS_MAPPED): ("as surveyed", "back", True),
    (State.GONE, Sign.OFF_LEVEL): ("weaker", "shifted", True),
    (State.GONE, Sign.ELSEWHERE): ("carried off", "moved", True),
    (State.GONE, Sign.ROAMING): ("in a pocket", "travelling", False),
    (State.TRAVELLING, Sign.AS_MAPPED): ("as surveyed", "back", True),
    (State.TRAVELLING, Sign.ELSEWHERE): ("carried off", "moved", True),
}
UNKNOWN_SIGNS = [Sign.ELSEWHERE, Sign.OVERLOOKED, Sign.SUCCESSOR, Sign.LOOKALIKE, Sign.ROAMING]


def test_every_row_has_a_test():
    others = {(State.UNKNOWN, sign) for sign in UNKNOWN_SIGNS}
    others |= {(state, Sign.AS_SURVEYED) for state in (State.ACTIVE, State.GONE)}
    assert set(RULES) == set(KNOWN_ROWS) | others


@pytest.mark.parametrize("meanwhile", ["carried off", "off"])
def test_one_that_is_carried_back_gets_its_surveyed_map_again(office, models, worlds, meanwhile):
    away = models[State.ACTIVE].adapt(worlds["carried off"]).adapt(worlds[meanwhile])
    home = away.adapt(worlds["as surveyed"])
    assert reported(home) == {"back": office.routers[ROUTER].ap_ids}
    assert not home.adapt(traffic(office, seed=2)).changes


@pytest.mark.parametrize("row", KNOWN_ROWS, ids=lambda row: f"{row[0].name}-{row[1].name}")
def test_a_known_access_point(office, models, worlds, row):
    world, heading, is_used = KNOWN_ROWS[row]
    aps, model = office.routers[ROUTER].ap_ids, models[row[0]].adapt(worlds[world])
    assert reported(model) == {heading: aps}
    assert all((ap in model.ap_ids) == is_used for ap in aps)
    assert f"{aps[0]}: {model.changes.evidence[aps[0]]}" in str(model.changes)
    assert not model.adapt(worlds[world]).changes


def test_an_unknown_one_with_a_steady_pattern_is_learned(office, models, worlds):
    model = models[State.UNKNOWN].adapt(worlds["replaced"])
    new = office.with_changed(ROUTER, serial=7).routers[ROUTER].ap_ids
    assert reported(model) == {"gone": office.routers[ROUTER].ap_ids, "new": new}
    assert set(new) <= set(model.ap_ids)


def test_a_faint_one_is_learned_only_from_labelled_scans(office, models, worlds):
    model, scans = models[State.UNKNOWN], worlds["faint stranger"]
    assert "faint" not in model.adapt(scans).ap_ids
    model = model.adapt(scans.with_labels(xy_m=people.traffic(office).xy_m))
    assert "faint" in model.ap_ids
    assert not model.changes


def test_a_second_network_on_a_surveyed_router_starts_from_its_map(office, models, tmp_path):
    twin = replace(office.routers[ROUTER], serial=7, n_bands=1)
    model = models[State.UNKNOWN].adapt(traffic(replace(office, routers=(*office.routers, twin))))
    assert reported(model) == {"new": twin.ap_ids}
    assert f"much like {office.routers[ROUTER].ap_ids[0]}" in str(model.changes)
    model.save(tmp_path / "m")
    assert (
        not wayfix.load(tmp_path / "m")
        .adapt(traffic(replace(office, routers=(*office.routers, twin)), 2))
        .changes
    )


def test_a_successor_takes_over_the_map(office, models, worlds):
    model = models[State.UNKNOWN].adapt(worlds["renamed"])
    old, new = (b.routers[ROUTER].ap_ids for b in (office, office.with_changed(ROUTER, serial=7)))
    assert reported(model) == {"renamed": list(zip(old, new, strict=True))}
    assert set(new) <= set(model.survey.heard_aps())


def test_a_hotspot_is_shunned_and_reported_once(models, worlds):
    model = models[State.UNKNOWN].adapt(worlds["hotspot"])
    assert reported(model) == {"travelling": ["hotspot"]}
    assert "hotspot" not in model.ap_ids
    assert not model.adapt(worlds["hotspot"]).changes
