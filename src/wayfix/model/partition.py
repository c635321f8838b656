"""Splitting a campus into parts that are fitted and consulted on their own."""

import numpy as np

from wayfix.core.arrays import Ints, first_rows, group_ids, split_rows
from wayfix.core.places import MAX_PLACES
from wayfix.core.scans import Scans
from wayfix.model.gate import elect, mean_loudness, vote_table

MAX_MISROUTED_SHARE = 0.01  # Buildings that the vote confuses more often stay together.


def part_ids(survey: Scans) -> Ints:
    """The part of each survey scan: its building, joined with any that sound like it."""
    buildings = group_ids(survey.building)
    n_buildings = int(buildings.max()) + 1
    if n_buildings == 1:
        return buildings
    votes = vote_table(
        np.column_stack([mean_loudness(survey[rows]) for rows in split_rows(buildings)])
    )
    elected = np.concatenate([elect(votes, block) for block in survey.blocks()])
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
