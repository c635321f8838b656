"""Splitting a campus into parts that are fitted and consulted on their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Bools, Ints, blocks, first_rows, group_ids, split_rows
from wayfix.core.places import MAX_PLACES
from wayfix.core.readings import loudness
from wayfix.core.scans import Scans
from wayfix.drift.knowledge import Knowledge, State
from wayfix.model.margins import with_margin
from wayfix.model.votes import Votes

MAX_MISROUTED_SHARE = 0.01  # Buildings that the vote confuses more often stay together.
CELL_M = 3.0  # Ground is counted in squares of this width: places need be no closer.
MAX_CELLS = 1.5 * MAX_PLACES  # Up to here, thinning loses less than a seam would cost.
MARGIN_VOTES = 0.5  # A part's margin is where it gets this share of the winner's votes.
# A part does without the faintest access points of its neighbours, which would triple its cost:
AMPLE_APS, SPARED_SHARE = 256, 0.04  # those beyond this many, up to this share of its signal.


def part_ids(survey: Scans) -> Ints:
    """The part that each survey scan belongs to."""
    parts = np.empty(len(survey), np.int64)
    for index, (own, _) in enumerate(_rows_of_parts(survey)):
        parts[own] = index
    return parts


def split(survey: Scans) -> list[Knowledge]:
    """What each part starts from: its own scans and those of its margin."""
    rows_of_parts = list(_rows_of_parts(survey))
    if len(rows_of_parts) == 1:
        return [Knowledge.of(survey)]
    homes, parts = Votes.among(survey, [own for own, _ in rows_of_parts]).parts[:, 0], []
    for index, (own, margin) in enumerate(rows_of_parts):
        scans = survey[np.concatenate([own, margin])]
        aps, columns = np.unique(scans.ap_index, return_inverse=True)
        scans = replace(scans, ap_ids=tuple(survey.ap_ids[ap] for ap in aps), ap_index=columns)
        spared = {scans.ap_ids[ap] for ap in _spared(scans, homes[aps] != index)}
        known = Knowledge.of(with_margin(scans, np.arange(len(scans)) >= len(own)))
        # Like any unknown access point, one of them is learned if it turns up here after all.
        known.state[[ap in spared for ap in known.scans.ap_ids]] = State.UNKNOWN
        parts.append(known)
    return parts


def _spared(scans: Scans, is_foreign: Bools) -> Ints:
    power = np.bincount(scans.ap_index, loudness(scans.rss_dbm) ** 2)
    foreign = np.flatnonzero(is_foreign)
    faintest = foreign[np.lexsort((np.array(scans.ap_ids)[foreign], power[foreign]))]
    faintest = faintest[: max(len(power) - AMPLE_APS, 0)]
    spared: Ints = faintest[power[faintest].cumsum() <= SPARED_SHARE * power.sum()]
    return spared


def _rows_of_parts(survey: Scans) -> Iterator[tuple[Ints, Ints]]:
    """Each part's own rows, and those of its margin."""
    rooms = np.where(survey.has_position, -1, group_ids(survey.room))
    cells = group_ids(survey.building, survey.floor, rooms, *(survey.xy_m // CELL_M).T)
    for rows in split_rows(_building_groups(survey)):
        ours = group_ids(cells[rows])
        if ours.max() < MAX_CELLS:
            yield rows, rows[:0]
        else:
            yield from _pieces(survey, rows, ours)


def _pieces(survey: Scans, rows: Ints, cells: Ints) -> Iterator[tuple[Ints, Ints]]:
    from wayfix.model.cutting import cut  # SciPy is slow to import.

    pieces = cut(survey, rows, cells)
    votes = Votes.among(survey, [rows[own] for own in split_rows(pieces)])
    tally = np.zeros((cells.max() + 1, votes.n_parts), np.float32)
    for block in blocks(len(rows)):
        np.add.at(tally, cells[block], votes.tally(survey.readings_of(rows[block])).astype("f4"))
    is_near = tally >= MARGIN_VOTES * tally.max(axis=1, keepdims=True)
    for piece in range(votes.n_parts):
        yield rows[pieces == piece], rows[is_near[cells, piece] & (pieces != piece)]


def _building_groups(survey: Scans) -> Ints:
    """Number each scan's building, joined with any that sound like it."""
    buildings = group_ids(survey.building)
    n_buildings = int(buildings.max()) + 1
    if n_buildings == 1:
        return buildings
    votes = Votes.among(survey, split_rows(buildings))
    elected = np.concatenate([votes.elect(block) for block in survey.blocks()])
    pairs, counts = np.unique(buildings * n_buildings + elected, return_counts=True)
    shares = counts / np.bincount(buildings)[pairs // n_buildings]
    n_spots = np.bincount(buildings[first_rows(survey.spot_ids())])
    parts = np.arange(n_buildings)
    for index in np.argsort(-shares, kind="stable")[
        : np.count_nonzero(shares > MAX_MISROUTED_SHARE)
    ]:
        first, second = parts[list(divmod(pairs[index], n_buildings))]
        joined = (parts == first) | (parts == second)
        # A part that is too large loses more to thinning than it gains, unless the vote is poor.
        if n_spots[joined].sum() <= 2 * MAX_PLACES or shares[index] > 10 * MAX_MISROUTED_SHARE:
            parts[joined] = min(first, second)
    return group_ids(parts)[buildings]
