"""Which scans with estimated places are worth keeping. The memory is bounded per place."""

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, first_rows, group_ids, ranks_within
from wayfix.core.decoding import softmax
from wayfix.core.places import Places
from wayfix.core.scans import Scans
from wayfix.drift.knowledge import Knowledge, State, Trust

MAX_SCANS = 20_000  # More say nothing new about one part.
SURE_OF_ROOM, SURE_OF_SPOT = 0.9, 0.97  # A stay is in some room, but may be between spots.
SCANS_PER_UPDATE = 3000  # Shared out over the places, within these bounds:
LEAST_PER_PLACE, MOST_PER_PLACE = 4, 60
NEWEST_UPDATES = 2
OLDEST_UPDATES = 2  # Their labels are the fewest steps from the survey, so errors cannot pile up.
LEAST_ALIVE = 0.5  # An old scan is of no more use when fewer of its access points remain.
THIN_SHARE = 0.2  # Of the traffic; less is not worth a refit.
REMEMBERED_PER_SURVEYED = 0.5  # In training. More, and the model starts to believe itself.


def fair_stays(scans: Scans, stays: Ints, rng: np.random.Generator) -> tuple[Scans, Ints]:
    """At most about `MAX_SCANS` in whole stays, taking turns between devices."""
    if len(scans) <= MAX_SCANS:
        return scans, stays
    turns = ranks_within(group_ids(scans.device[first_rows(stays)]), rng.random(stays.max() + 1))
    order = np.argsort(turns + rng.random(len(turns)))
    sizes = np.bincount(stays)[order]
    kept = np.isin(stays, order[sizes.cumsum() - sizes < MAX_SCANS])
    return scans[kept], group_ids(stays[kept])


def placed(
    scans: Scans, stays: Ints, log_chances: Floats, places: Places, rng: np.random.Generator
) -> tuple[Scans, Ints]:
    """A few scans for each place, labelled with that place and nothing else, and their `Trust`."""
    # The scans of a stay share most of their error, so they count as the root of their number.
    chances = softmax(log_chances * np.sqrt(np.bincount(stays), dtype=np.float32)[:, None])
    # Drawn, not the likeliest: that way a stay's doubt about its place is remembered too.
    place = (chances.cumsum(axis=1)[stays, :-1] < rng.random((len(stays), 1))).sum(axis=1)
    enough = np.where(places.measured[place], SURE_OF_SPOT, SURE_OF_ROOM)
    trust = np.where(chances[stays, place] >= enough, Trust.SURE, Trust.GUESSED)

    # Devices take turns, so that none can flood a place.
    turns = ranks_within(group_ids(place, scans.device), rng.random(len(place)))
    quota = np.clip(SCANS_PER_UPDATE // len(places), LEAST_PER_PLACE, MOST_PER_PLACE)
    kept = np.flatnonzero(ranks_within(place, turns + rng.random(len(place))) < quota)
    # In the order of places, so that the order of rows cannot retrace anyone's path.
    kept = kept[np.lexsort((rng.random(len(kept)), place[kept]))]
    place = place[kept]
    labelled = scans[kept].with_labels(
        xy_m=np.where(places.measured[place, None], places.xy_m[place], np.nan),
        building=places.building[place],
        floor=places.floor[place],
        room=places.room[place],
        device=None,
        visit=None,
        time_s=np.nan,
    )
    return labelled, trust[kept]


def worth_keeping(knowledge: Knowledge, places: Ints) -> Bools:
    """The survey and, at each place, a few updates' scans that no later label overrules."""
    scans, epoch, surveyed = knowledge.scans, knowledge.epoch, knowledge.surveyed
    alive = knowledge.current & (knowledge.state == State.ACTIVE)[scans.ap_index]
    useful = np.bincount(scans.scan_index, alive, len(scans)) >= LEAST_ALIVE * np.maximum(
        scans.n_heard, 1
    )
    rows = np.flatnonzero(~surveyed & useful & (epoch > _last_at(places, epoch * surveyed)))

    batches = group_ids(places[rows], epoch[rows])
    firsts = rows[first_rows(batches)]
    oldest = ranks_within(places[firsts], epoch[firsts]) < OLDEST_UPDATES
    newest = ranks_within(places[firsts], -epoch[firsts]) < NEWEST_UPDATES
    kept = surveyed.copy()
    kept[rows] = (oldest | newest)[batches]
    return kept


def newest(knowledge: Knowledge, places: Ints) -> Bools:
    """The remembered scans of the last update that brought any to their place."""
    epochs = np.where(knowledge.surveyed, -1, knowledge.epoch)
    is_newest: Bools = epochs == _last_at(places, epochs)
    return is_newest


def _last_at(places: Ints, epochs: Ints) -> Ints:
    """For each scan, the greatest of the epochs at its place, and at least 0."""
    last = np.zeros(places.max() + 1, int)
    np.maximum.at(last, places, epochs)
    return last[places]


def worth_training_on(knowledge: Knowledge, places: Ints) -> Bools:
    """The survey, and at each place the newest sure scans as long as it outnumbers them."""
    n_surveyed = np.bincount(places, knowledge.surveyed)[places]
    ranks = ranks_within(group_ids(places, knowledge.trust), -knowledge.epoch)
    sure = (knowledge.trust == Trust.SURE) & (ranks < REMEMBERED_PER_SURVEYED * n_surveyed)
    chosen: Bools = knowledge.surveyed | sure
    return chosen


def has_more_to_learn(knowledge: Knowledge, places: Ints, visited: Ints) -> bool:
    """Whether some visited place has seen too little of an access point that its survey lacks."""
    seen = np.zeros((places.max(initial=visited.max(initial=0)) + 1, len(knowledge.knows)))
    np.maximum.at(seen, (places, knowledge.epoch), np.where(knowledge.surveyed, NEWEST_UPDATES, 1))
    knows = knowledge.knows[:, knowledge.state == State.ACTIVE]
    thin = (seen[visited] @ knows < NEWEST_UPDATES).any(axis=1)
    return bool(thin.sum() > THIN_SHARE * len(visited))
