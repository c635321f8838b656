import io
from itertools import islice, pairwise

import numpy as np
from PIL import Image

from wayfix.simulate import drawing, layout
from wayfix.simulate.building import Building
from wayfix.simulate.crowd import Crowd, wander

BUILDING = Building.office(rooms_per_side=4)


def walk(interval_s, steps):
    return list(islice(wander(BUILDING, 0, interval_s, np.random.default_rng(1)), steps))


def test_nobody_walks_through_a_wall_of_the_drawn_plan():
    plan = np.array(Image.open(io.BytesIO(drawing.floor_plan(BUILDING, 0))).convert("L"))
    path_m = np.array(walk(0.05, 40_000))[:, :2]
    x_px, y_px = ((path_m + drawing.MARGIN_M) * drawing.PX_PER_M).astype(int).T
    is_wall = plan < 100
    assert 0.02 < is_wall.mean() < 0.1
    assert not is_wall[len(plan) - y_px, x_px].any()
    assert len(set(BUILDING.rooms_at(path_m, np.zeros(len(path_m), int)))) > 5


def test_people_walk_pause_and_change_floor_only_on_the_stairs():
    steps = list(pairwise(walk(1, 8000)))
    strides_m = np.array([np.hypot(b.x_m - a.x_m, b.y_m - a.y_m) for a, b in steps])
    assert 0.3 < (strides_m == 0).mean() < 0.9
    assert strides_m.max() < 3
    landings = [b[:2] for a, b in steps if a.floor != b.floor]
    assert landings
    assert np.linalg.norm(np.subtract(landings, layout.stairs(BUILDING)), axis=1).max() < 2


def test_a_crowd_hears_the_building_as_it_is_now():
    crowd, renewed = Crowd(BUILDING, 12, 1), BUILDING.with_replaced([0, 1, 2], seed=1)
    before, after = crowd.step(BUILDING, 100), crowd.step(renewed, 101)
    assert len(set(before.device)) == 12
    assert list(after.device) == list(before.device)
    assert set(after.heard_aps()) - set(before.heard_aps()) >= set(renewed.routers[0].ap_ids)
    assert not set(after.heard_aps()) & set(BUILDING.routers[0].ap_ids)
