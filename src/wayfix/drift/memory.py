"""Which scans with estimated places are worth keeping. The memory is bounded per place."""

import numpy as np

from wayfix.core.arrays import Bools, Ints, first_rows, group_ids, ranks_within
from wayfix.drift.knowledge import Knowledge, State

SCANS_PER_UPDATE = 3000  # Shared out over the places, within these bounds:
LEAST_PER_PLACE, MOST_PER_PLACE = 4, 60
NEWEST_UPDATES = 2
OLDEST_UPDATES = 2  # Their labels are the fewest steps from the survey, so errors cannot pile up.
LEAST_ALIVE = 0.5  # An old scan is of no more use when fewer of its access points remain.


def fair_sample(places: Ints, devices: Ints, n_places: int, rng: np.random.Generator) -> Bools:
    """A few scans of each place, taking turns between devices so that none can flood it."""
    turns = ranks_within(group_ids(places, devices), rng.random(len(places)))
    quota = np.clip(SCANS_PER_UPDATE // n_places, LEAST_PER_PLACE, MOST_PER_PLACE)
    kept: Bools = ranks_within(places, turns + rng.random(len(places))) < quota
    return kept


def fair_stays(stays: Ints, devices: Ints, n_scans: int, rng: np.random.Generator) -> Bools:
    """Whole stays up to about `n_scans` scans, taking turns between devices."""
    turns = ranks_within(devices[first_rows(stays)], rng.random(stays.max() + 1))
    order = np.argsort(turns + rng.random(len(turns)))
    sizes = np.bincount(stays)[order]
    return np.isin(stays, order[sizes.cumsum() - sizes < n_scans])


def worth_keeping(knowledge: Knowledge, places: Ints) -> Bools:
    """The survey and, at each place, a few updates' scans that no later label overrules."""
    scans, epoch, surveyed = knowledge.scans, knowledge.epoch, knowledge.surveyed
    last_surveyed = np.zeros(places.max() + 1, int)
    np.maximum.at(last_surveyed, places[surveyed], epoch[surveyed])
    alive = knowledge.current & (knowledge.state == State.ACTIVE)[scans.ap_index]
    useful = np.bincount(scans.scan_index, alive, len(scans)) >= LEAST_ALIVE * np.maximum(
        scans.n_heard, 1
    )
    rows = np.flatnonzero(~surveyed & useful & (epoch > last_surveyed[places]))

    batches = group_ids(places[rows], epoch[rows])
    firsts = rows[first_rows(batches)]
    oldest = ranks_within(places[firsts], epoch[firsts]) < OLDEST_UPDATES
    newest = ranks_within(places[firsts], -epoch[firsts]) < NEWEST_UPDATES
    kept = surveyed.copy()
    kept[rows] = (oldest | newest)[batches]
    return kept


def has_more_to_learn(knowledge: Knowledge, places: Ints, visited: Ints) -> bool:
    """Whether some visited place has seen too little of an access point that its survey lacks."""
    seen = np.zeros((places.max(initial=visited.max()) + 1, len(knowledge.knows)))
    np.maximum.at(seen, (places, knowledge.epoch), np.where(knowledge.surveyed, NEWEST_UPDATES, 1))
    knows = knowledge.knows[:, knowledge.state == State.ACTIVE]
    thin = (seen[visited] @ knows < NEWEST_UPDATES).any(axis=1)
    return bool(thin.mean() > 0.2)
