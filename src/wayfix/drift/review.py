"""One part's recent scans held against its map: the decisions that follow."""

from collections.abc import Collection
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Ints, group_ids
from wayfix.core.names import ap_key
from wayfix.core.places import Places
from wayfix.core.scans import Scans
from wayfix.core.visits import visit_ids
from wayfix.drift.borrowing import completed
from wayfix.drift.evidence import Examination
from wayfix.drift.findings import Finding, Sign
from wayfix.drift.knowledge import Knowledge, State
from wayfix.drift.memory import has_more_to_learn
from wayfix.drift.rules import RULES, Action
from wayfix.drift.traffic import Traffic

MAX_STRANGERS = 5000  # The most often heard unknown access points are looked at.


class Decision(NamedTuple):
    ap: str
    action: Action
    finding: Finding


class Review(NamedTuple):
    decisions: list[Decision]
    present: set[str]  # Known access points that were heard as mapped.
    inside: Bools  # Which of the unlabelled scans were taken in this part.
    calls_for_refit: bool


NO_NEWS = Review([], set(), np.zeros(0, bool), False)


def review(
    knowledge: Knowledge,
    places: Places,
    labelled: Scans,
    unlabelled: Scans,
    stays: Ints,
    ignored: Collection[str],
) -> Review:
    """Judge every access point. Labelled scans are taken to be where they say."""
    if not len(labelled) + len(unlabelled):
        return NO_NEWS
    mapped = completed(knowledge, places, seed=0)
    scans = _on_known_then_strange(
        Scans.concat([labelled, unlabelled]), knowledge.scans.ap_ids, ignored
    )
    stays = group_ids(np.concatenate([-1 - visit_ids(labelled), stays]))
    told = np.concatenate([places.index_of(labelled), np.full(len(unlabelled), -1)])
    active = np.isin(knowledge.scans.ap_ids, knowledge.usable_aps(ignored))
    examination = Examination(knowledge, mapped, Traffic.of(scans, stays, told), active)
    findings, overlay = examination.findings(scans.ap_ids), examination.overlay

    keys = {ap_key(ap) for ap in ignored}
    states = chain(map(State, knowledge.state), repeat(State.UNKNOWN))
    decisions = [
        Decision(ap, RULES[state, finding.sign], finding)
        for ap, finding, state in zip(scans.ap_ids, findings, states, strict=False)
        if (state, finding.sign) in RULES and ap_key(ap) not in keys
    ]
    # Renames come last, since other decisions refer to access points by their present names.
    decisions.sort(key=lambda decision: decision.action is Action.RENAME)
    inside = overlay.weight > 0
    return Review(
        decisions,
        {ap for ap, f in zip(scans.ap_ids, findings, strict=True) if f.sign is Sign.AS_MAPPED},
        inside[stays[len(labelled) :]],
        bool(decisions) or has_more_to_learn(knowledge, mapped.place_index, overlay.place[inside]),
    )


def _on_known_then_strange(scans: Scans, known: tuple[str, ...], ignored: Collection[str]) -> Scans:
    counts = np.bincount(scans.ap_index, minlength=len(scans.ap_ids))
    counts[scans.columns_in([*known, *ignored]) >= 0] = 0
    strangers = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_STRANGERS)]
    return scans.on_aps([*known, *sorted((scans.ap_ids[ap] for ap in strangers), key=ap_key)])
