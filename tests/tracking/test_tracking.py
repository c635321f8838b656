"""Tracking, on made-up fixes and on a simulated office."""

import resource
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfix import Fix, Scans
from wayfix.model import model
from wayfix.simulate import people
from wayfix.tracking import batch, sorting
from wayfix.tracking.motion import Guess
from wayfix.tracking.pool import EMPTY
from wayfix.tracking.track import Track


def follow(fixes, interval_s=3):
    track = Track()
    return [
        (track := track.step({"ap": -n}, fix, n * interval_s)).fix for n, fix in enumerate(fixes)
    ]


def in_room(room, confidence=0.99, floor=None):
    return Fix(room=room, floor=floor, known=True, confidence=confidence)


def error_m(fixes, scans):
    return np.linalg.norm(fixes.xy_m - scans.xy_m, axis=1).mean()


@pytest.fixture(scope="module")
def walk(office):
    """At about 1 m/s, with uneven gaps."""
    time_s = np.random.default_rng(0).uniform(1, 3, 400).cumsum()
    xy_m = np.column_stack([15 + 13 * np.sin(time_s / 11), 8.5 + 7 * np.sin(time_s / 17)])
    return people.stays(office, xy_m, *np.zeros((2, 400), int), 1, seed=1).with_labels(
        time_s=time_s
    )


def test_no_flipping_then_one_prompt_change():
    unsure = [in_room(room, 0.55) for room in ["kitchen", "hall"] * 10]
    rooms = [fix.room for fix in follow(unsure + [in_room("attic")] * 3)]
    assert rooms[:20] == ["kitchen"] * 20
    assert rooms[21:] == ["attic"] * 2


def test_one_scan_changes_neither_room_nor_floor():
    here, next_door, upstairs = (
        in_room("a", floor="1"),
        in_room("b", floor="1"),
        in_room("c", floor="2"),
    )
    found = follow([here, next_door, upstairs, here, upstairs, upstairs])
    assert [(fix.floor, fix.room) for fix in found] == [("1", "a")] * 5 + [("2", "c")]


@pytest.mark.parametrize(("upstairs_m", "carries_over"), [(6, True), (500, False)])
def test_a_new_floor_keeps_the_position_unless_it_has_other_coordinates(upstairs_m, carries_over):
    below = Fix(x=0, y=0, floor="1", room="a", radius=8, known=True, confidence=0.99)
    above = below._replace(x=upstairs_m, floor="2", room="b")
    last = follow([below] * 3 + [above] * 2)[-1]
    assert (last.floor, last.room) == ("2", "b")
    assert 0 < last.x < upstairs_m if carries_over else last.x == upstairs_m


def test_after_a_long_gap_one_scan_is_enough():
    assert follow([in_room("a"), in_room("b")], interval_s=3600)[-1].room == "b"


def test_late_repeated_and_unknown_scans_change_nothing(office_model, walk):
    state = office_model.track(office_model.track(None, walk.as_dict(0), 100), walk.as_dict(1), 102)
    assert office_model.track(state, walk.as_dict(1), 104) == state
    assert office_model.track(state, walk.as_dict(50), 101) == state
    assert office_model.track(state, {}, 103) == state._replace(fix=Fix())


def test_a_stored_state_gives_the_same_track_as_a_table(office_model, walk):
    stored = Track().to_json()
    for row, expected in enumerate(office_model.locate(walk[:40], track=True)):
        state = office_model.track(Track.from_json(stored), walk.as_dict(row), walk.time_s[row])
        stored = state.to_json()
        assert state.fix == pytest.approx(expected, abs=1e-2)


def test_a_walker_is_followed_and_smoothing_does_better(office_model, walk):
    single, track, smooth = (
        error_m(office_model.locate(walk, **how), walk)
        for how in ({}, {"track": True}, {"smooth": True})
    )
    assert smooth < 0.92 * single
    assert track < 1.02 * single


def test_a_still_device_is_held_still(office_model, office):
    scans = people.traffic(office, n_stays=30, scans_per_stay=20)
    single, track = (office_model.locate(scans, track=track) for track in (False, True))
    steps_m = [
        abs(np.diff(fixes.xy_m.reshape(30, 20, 2)[:, 5:], axis=1)).mean()
        for fixes in (single, track)
    ]
    assert steps_m[1] < steps_m[0] / 3
    assert error_m(track, scans) < error_m(single, scans)


def test_tracking_is_causal_and_keeps_devices_apart(office_model, walk):
    alone = office_model.locate(walk[:30], track=True)
    other = walk[200:260].with_labels(device="other", time_s=walk.time_s[:60])
    order = np.random.default_rng(0).permutation(120)
    mixed = office_model.locate(Scans.concat([walk[:60], other])[order], track=True)
    assert mixed.xy_m[np.argsort(order)][:30] == pytest.approx(alone.xy_m, abs=1e-2)


@given(st.floats(0, 100), st.floats(0, 100))
def test_two_gaps_predict_the_same_as_their_sum(first_s, second_s):
    guess = Guess(1 + 2j, 0.5 - 1j, 4, 0.3, 0.6)
    assert guess.walked(first_s).walked(second_s) == pytest.approx(
        guess.walked(first_s + second_s), abs=1e-8
    )


@given(
    st.lists(st.tuples(st.floats(-1e4, 1e4), st.floats(0.01, 100), st.floats(-5, 400)), max_size=30)
)
def test_any_sequence_gives_finite_fixes(steps):
    track, time_s = Track(), 0
    for x_m, radius_m, gap_s in steps:
        time_s += gap_s
        track = track.step({"ap": x_m}, Fix(x_m, 0.0, radius=radius_m, known=True), time_s)
        assert np.isfinite([track.fix.x, track.fix.y, track.fix.radius]).all()


def test_a_pool_averages_power_so_that_a_fade_counts_little():
    pool = EMPTY.joined({"ap": -60}, 0).joined({"ap": -90}, 1)
    assert pool.levels == {"ap": pytest.approx(-63, abs=0.01)}


@pytest.mark.parametrize("smooth", [False, True])
def test_blocks_on_disk_get_the_answers_of_one_table(office_model, walk, monkeypatch, smooth):
    rng = np.random.default_rng(0)
    devices = np.array([None, "a", "a\0b", "\ud83d", "untimed"], object).repeat(80)
    has_time = (devices != "untimed") & (rng.random(400) < 0.9)
    scans = walk.with_labels(device=devices, time_s=np.where(has_time, walk.time_s // 3, np.nan))
    scans = scans.keep_readings(scans.scan_index % 17 > 0)[rng.permutation(400)]
    whole = office_model.locate(scans, track=True, smooth=smooth)
    monkeypatch.setattr(batch, "STEADIED_AT_ONCE", 7)
    monkeypatch.setattr(model, "TRACKED_BLOCK_ROWS", 150)
    blocks = [scans[n : n + 50].on_aps(rng.permutation(scans.ap_ids)) for n in range(0, 400, 50)]
    fractions = []
    found = list(office_model.track_blocks(blocks, smooth=smooth, progress=fractions.append))
    assert list(map(len, found)) == [150, 150, 100]
    assert [fix for block in found for fix in block] == [pytest.approx(f, abs=1e-3) for f in whole]
    assert sum(fractions) == pytest.approx(1)
    assert not list(office_model.track_blocks([scans[:0]], smooth=smooth))


def test_times_are_assumed_only_for_a_device_that_has_none(office_model, walk, caplog):
    scans, time_s = walk[:20], 3.0 * np.arange(20)
    timed, untimed, partly = (
        office_model.locate(scans.with_labels(time_s=times), smooth=True)
        for times in (time_s, np.nan, np.where(time_s == 30, np.nan, time_s))
    )
    assert list(untimed) == list(timed)
    assert partly[10] == office_model.locate(scans)[10] != timed[10]
    assert caplog.text.count("taken to be 3 s apart") == 1


def test_memory_does_not_grow_with_one_device_s_scans(office_model, walk, monkeypatch):
    monkeypatch.setattr(batch, "STEADIED_AT_ONCE", 20)
    monkeypatch.setattr(model, "TRACKED_BLOCK_ROWS", 20)
    peaks = []
    for n_blocks in (1, 5, 30):
        blocks = (walk[:20].with_labels(time_s=walk.time_s[:20] - 60 * n) for n in range(n_blocks))
        tracemalloc.start()
        assert sum(map(len, office_model.track_blocks(blocks, smooth=True))) == 20 * n_blocks
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_disk_that_takes_no_more_is_reported_with_the_cure():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, before[1]))
    try:
        with pytest.raises(OSError, match="set TMPDIR"):
            list(sorting.on_disk(((n, bytes(2**16)) for n in range(200)), 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
