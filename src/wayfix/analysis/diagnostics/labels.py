"""Mislabelled points and look-alike rooms: each visit is located by the rest of the survey."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from wayfix.analysis.diagnostics.findings import Finding, Item, room_name, spot_name
from wayfix.analysis.diagnostics.floors import training_of
from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.core.arrays import Bools, Floats, Ints, first_rows, group_ids, ranks_within, split_rows
from wayfix.core.likelihood import Likelihood
from wayfix.core.locator import Training
from wayfix.core.places import APART_M, MAX_PLACES, Places, pairwise_m
from wayfix.core.scans import Scans
from wayfix.core.signal_map import SignalMap
from wayfix.core.visits import deal, stretch_ids, visit_ids
from wayfix.formats.messages import counted
from wayfix.model.partition import part_ids
from wayfix.model.votes import Votes

N_FOLDS = 8
RUN_SCANS = 5  # A room that was visited once is checked in runs of this many scans.
REACH_SPACINGS, LEAST_REACH_M = 2.5, 8.0
REACH_MISSES = 4  # Times the median miss, so that a noisy survey is judged by its own standard.
FEWEST_WITNESSES = 3  # Other visits within reach of its label, before one is doubted.
DOUBTED_CHANCE = 1e-3
STRAY_SHARE = 0.05  # Of the votes of its access points, for the building in its label.
MIXED_SHARE, FEWEST_MIXED = 0.3, 4  # Rooms that sound exactly alike are mixed up half the time.


class Verdicts(NamedTuple):
    """One row per visit. A visit that nothing else was surveyed near is not `judged`."""

    starts: Scans  # Its first scan.
    n_scans: Ints
    judged: Bools
    chance: Floats  # That it was taken within reach of its label.
    likeliest: Ints  # The row of a visit at the place that it sounds most like.
    answer: Ints  # The row of a visit in the room that it sounds most like.


def label_findings(survey: Scans) -> Iterator[Finding]:
    part_of_scan = part_ids(survey)
    trainings = (training_of(survey[rows]) for rows in split_rows(part_of_scan))
    parts = [_cross_check(training) for training in trainings if len(training.places) > 1]
    doubts = [*_strays(survey, part_of_scan), *(d for part in parts for d in _mislabelled(part))]
    doubted: dict[str, Item] = {}
    for _, item in sorted(doubts):
        doubted.setdefault(item.name, item)
    yield Finding(
        "mislabelled",
        "Points that seem mislabelled",
        "Their scans sound like somewhere far from the position, floor or room that they give.",
        "Correct their labels, or delete their scans and survey those spots again.",
        list(doubted.values()),
    )
    yield Finding(
        "lookalike",
        "Rooms that sound alike",
        "Scans from each are often taken for the other.",
        "Put an access point inside one of the two, or give both one name.",
        [item for part in parts for item in _lookalikes(part)],
    )


def _cross_check(training: Training) -> Verdicts:
    units, groups = _units(training.scans)
    training = _with_rooms_divided(training, units)
    places, firsts = training.places, first_rows(units)
    place, rooms = training.place_index[firsts], group_ids(places.level, places.room)
    folds = deal(groups[firsts], place, N_FOLDS, np.random.default_rng(0))
    chances, witnesses = _held_out_chances(training, units, folds, place)
    likeliest = chances.argmax(axis=1)
    near = _near(places, rooms, place, likeliest)
    # A right position may still carry the name of a room that lies elsewhere.
    at_home = (rooms[place, None] == rooms) * witnesses
    near_home = at_home @ near.astype(np.float32) > 0
    near_home[at_home.sum(axis=1) < FEWEST_WITNESSES] = True
    visit_at, visit_in = np.zeros((2, len(places)), int)
    visit_at[place] = visit_in[rooms[place]] = np.arange(len(place))
    return Verdicts(
        training.scans[firsts],
        np.bincount(units),
        np.vecdot(witnesses, near[place]) >= FEWEST_WITNESSES,
        np.minimum(np.vecdot(chances, near[place]), np.vecdot(chances, near_home)),
        visit_at[likeliest],
        visit_in[np.add.reduceat(chances, first_rows(rooms), axis=1).argmax(axis=1)],
    )


def _with_rooms_divided(training: Training, units: Ints) -> Training:
    """A place for each visit without a position: a room's mean is like none of its corners."""
    pieces = group_ids(np.where(training.scans.has_position, -1, units))
    index = group_ids(training.place_index, pieces // (pieces.max() // MAX_PLACES + 1))
    origins = training.place_index[first_rows(index)]
    places = Places(*(getattr(training.places, f.name)[origins] for f in fields(Places)))
    return Training(training.scans, places, index)


def _held_out_chances(
    training: Training, units: Ints, folds: Ints, place: Ints
) -> tuple[Floats, Floats]:
    """Per visit and place: its chance of being there, and the other folds' visits there."""
    pooled, n_places = Pooled.of(training.scans, units), len(training.places)
    readings = pooled.readings.keep(pooled.share >= 0.3)
    chances, witnesses = np.zeros((2, len(folds), n_places), np.float32)
    for fold, held in enumerate(split_rows(folds)):
        signals = SignalMap.of(training.select(folds[units] != fold))
        ours = readings.of_scans(folds == fold)
        witnesses[held] = np.bincount(place[folds != fold], minlength=n_places)
        chances[held] = Likelihood(signals).probabilities(ours) * (witnesses[held] > 0)
    return chances / (chances.sum(axis=1, keepdims=True) + 1e-30), witnesses


def _units(scans: Scans) -> tuple[Ints, Ints]:
    """What is judged as one, and what is held out together."""
    visits, spots = visit_ids(scans), scans.spot_ids()
    lone = ~scans.has_position & (np.bincount(spots[first_rows(visits)])[spots] == 1)
    runs = lone * (ranks_within(visits, scans.time_s) // RUN_SCANS)
    return group_ids(visits, runs), group_ids(stretch_ids(scans), runs)


def _near(places: Places, rooms: Ints, labelled: Ints, likeliest: Ints) -> Bools:
    """Pairs of places within reach. One without a position is near all of its room."""
    distances_m = pairwise_m(places.points, places.points)
    misses_m = distances_m[labelled, likeliest]
    usual_m = np.median(np.append(misses_m[misses_m < APART_M], 0))
    reach_m = max(
        REACH_SPACINGS * places.neighbour_distance_m(), REACH_MISSES * usual_m, LEAST_REACH_M
    )
    vague = ~places.measured[:, None] | ~places.measured
    near: Bools = (distances_m <= reach_m) | (vague & (rooms[:, None] == rooms))
    return near


def _mislabelled(verdicts: Verdicts) -> Iterator[tuple[float, Item]]:
    for row in np.flatnonzero(verdicts.judged & (verdicts.chance < DOUBTED_CHANCE)):
        other = spot_name(verdicts.starts, int(verdicts.likeliest[row]))
        evidence = f"{counted(verdicts.n_scans[row], 'scan')} most like {other}"
        yield verdicts.chance[row], Item(spot_name(verdicts.starts, int(row)), evidence)


def _strays(survey: Scans, part_of_scan: Ints) -> Iterator[tuple[float, Item]]:
    """Visits that hear another building's access points and hardly any of their own."""
    votes, visits = Votes.among(survey, split_rows(part_of_scan)), visit_ids(survey)
    is_own = votes.parts[survey.ap_index] == part_of_scan[survey.scan_index, None]
    own = np.vecdot(votes.shares[survey.ap_index], is_own)
    shares = np.bincount(visits[survey.scan_index], own) / np.bincount(visits, survey.n_heard)
    for row in first_rows(visits)[shares < STRAY_SHARE]:
        yield -1, Item(spot_name(survey, int(row)), "hears the access points of another building")


def _lookalikes(verdicts: Verdicts) -> Iterator[Item]:
    starts = verdicts.starts
    rooms = group_ids(starts.building, starts.floor, starts.room)
    named, firsts = starts.room.astype(bool), first_rows(rooms)
    scored = verdicts.judged & (verdicts.chance >= DOUBTED_CHANCE) & named
    # A room's only visit can never be answered rightly.
    scored &= np.bincount(rooms)[rooms] > 1
    totals = np.bincount(rooms[scored], minlength=len(firsts))
    scored &= named[verdicts.answer]
    taken = Counter(zip(rooms[scored], rooms[verdicts.answer[scored]], strict=True))
    for first, second in sorted(taken, key=lambda pair: -taken[pair] - taken[pair[::-1]]):
        mixed, total = taken[first, second] + taken[second, first], totals[[first, second]].sum()
        mutual = first < second and taken[second, first]
        if mutual and mixed >= max(FEWEST_MIXED, MIXED_SHARE * total):
            names = (room_name(starts, firsts[room]) for room in (first, second))
            yield Item(" and ".join(names), f"mixed up in {mixed:,} of {total:,} checks")
