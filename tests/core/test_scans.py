import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfix import InputError, Scans
from wayfix.core.arrays import group_ids, ranks_within
from wayfix.core.names import ap_id, ap_key
from wayfix.core.visits import anonymous, copy_ids, deal, stretch_ids, visit_ids

wifi = st.dictionaries(st.sampled_from("abcdef"), st.integers(-99, -20).map(float))
batches = st.lists(wifi, min_size=1, max_size=6)


def scans_of(dicts, **labels):
    names = sorted({ap for scan in dicts for ap in scan}, reverse=True)
    cells = [(i, names.index(ap), dbm) for i, scan in enumerate(dicts) for ap, dbm in scan.items()]
    return Scans.from_readings(len(dicts), names, *np.reshape(cells, (-1, 3)).T, **labels)


def dicts_of(scans):
    return [scans.as_dict(row) for row in range(len(scans))]


@given(batches, batches)
def test_joining_matches_access_points_by_name(first, second):
    assert dicts_of(Scans.concat([scans_of(first), scans_of(second)])) == first + second


@given(batches, st.permutations("ABCx"))
def test_changing_columns_keeps_just_their_readings(dicts, names):
    expected = [{ap.upper(): dbm for ap, dbm in scan.items() if ap in "abc"} for scan in dicts]
    assert dicts_of(scans_of(dicts).on_aps(names)) == expected


@given(batches)
def test_copies_share_a_number_and_nothing_else_does(dicts):
    ids = copy_ids(scans_of(dicts + dicts))
    for i, first in enumerate(dicts):
        assert [ids[i] == other for other in ids] == [first == scan for scan in dicts + dicts]


@given(st.binary(min_size=6, max_size=6), st.sampled_from([":", "-", ".", " ", ""]))
def test_a_mac_address_matches_in_any_spelling(octets, separator):
    assert ap_id(octets.hex(":").upper().replace(":", separator)) == octets.hex(":")


def test_other_names_keep_their_spelling_but_match_in_any_case():
    assert ap_id(" WAP001 ") == "WAP001"
    assert ap_key("WAP001") == ap_key("wap001")
    assert ap_id("2:0:0:a:0:1") == ap_id("0200.000a.0001") == "02:00:00:0a:00:01"


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 9)), min_size=1))
def test_ranks_count_up_within_each_group(pairs):
    groups, keys = map(np.array, zip(*pairs, strict=True))
    ranks = ranks_within(groups, keys)
    for group in set(groups):
        ours = groups == group
        assert sorted(ranks[ours]) == list(range(ours.sum()))
        assert (np.diff(keys[ours][np.argsort(ranks[ours])]) >= 0).all()


def test_missing_values_group_together():
    labels = np.array([None, "a", None, None], object)
    assert group_ids(labels, np.array([np.nan, 1, np.nan, 1])).tolist() == [1, 2, 1, 0]


def test_labels_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="room needs one value"):
        scans_of([{"a": -50}] * 3, room=["hall", "attic"])


def test_a_visit_ends_with_the_spot_the_device_or_a_pause():
    scans = scans_of(
        [{"a": -50}] * 5,
        room=["hall", "hall", "hall", "hall", "attic"],
        device=["p", "p", "p", "q", "p"],
        time_s=[0, 5, 5000, 5, 10],
    )
    visits = visit_ids(scans)
    assert visits[0] == visits[1]
    assert len(set(visits)) == 4
    assert len(set(visit_ids(scans.with_labels(visit="1", device=None)))) == 2
    assert len(set(visit_ids(anonymous(scans)))) == 4


def test_a_walk_is_split_into_stretches_not_into_scans():
    steps = np.arange(60)
    walk = scans_of([{"a": -50}] * 60, xy_m=np.column_stack([steps, steps]), time_s=2 * steps)
    assert np.bincount(stretch_ids(walk)).tolist() == [30, 30]


def test_dealing_keeps_groups_whole_and_spreads_each_stratum():
    groups = np.repeat(np.arange(20), 3)
    folds = deal(groups, groups // 5, 5, np.random.default_rng(0))
    assert (folds.reshape(20, 3) == folds[::3, None]).all()
    assert all(len(set(stratum)) == 5 for stratum in folds.reshape(4, 15))
