"""One part's recent scans held against its map: the decisions that follow."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Ints
from wayfix.core.locator import Training
from wayfix.core.names import ap_key
from wayfix.core.scans import Scans
from wayfix.core.signal_map import SignalMap
from wayfix.core.witnesses import router_ids
from wayfix.drift.evidence import Finding, Sign, known_findings, settle, unmapped_finding
from wayfix.drift.knowledge import Knowledge, State
from wayfix.drift.lookalikes import lookalikes
from wayfix.drift.rules import RULES, Action
from wayfix.drift.traffic import Traffic

MAX_STRANGERS = 5000  # The most often heard unknown access points are looked at.


class Decision(NamedTuple):
    ap: str
    action: Action
    finding: Finding


class Review(NamedTuple):
    decisions: list[Decision]
    inside: Bools  # Which scans were taken in this part.
    place: Ints  # Roughly where.
    present: set[str]  # Known access points that were heard as mapped.


def review(
    knowledge: Knowledge, mapped: Training, scans: Scans, stays: Ints, ignored: Collection[str]
) -> Review:
    """`mapped` is the completed knowledge. Scans with labels are taken to be where they say."""
    scans = _on_known_then_strange(scans, knowledge.scans.ap_ids, ignored)
    names, n_known = scans.ap_ids, len(knowledge.state)
    told = np.full(len(scans), -1)
    told[scans.is_labelled] = mapped.places.index_of(scans[scans.is_labelled])
    traffic, routers = Traffic.of(scans, stays, told), router_ids(mapped.scans)
    active = np.isin(names[:n_known], knowledge.usable_aps(ignored))
    overlay, agreement = settle(traffic, SignalMap.of(mapped), active, routers)

    findings = known_findings(traffic, overlay, agreement, mapped.places, routers)
    findings += [
        unmapped_finding(traffic, overlay, mapped.places, ap) for ap in range(n_known, len(names))
    ]
    states = [*map(State, knowledge.state), *[State.UNKNOWN] * (len(names) - n_known)]
    signs = np.array([finding.sign for finding in findings])
    silent = np.flatnonzero(signs == Sign.SILENT)
    unknown = n_known + np.flatnonzero(signs[n_known:] == Sign.ELSEWHERE)
    for old, new, shift_db, correlation in lookalikes(traffic, overlay, silent, unknown):
        evidence = (
            f"heard where the old name fell silent, with levels that correlate at {correlation:.2f}"
        )
        findings[new] = Finding(Sign.LOOKALIKE, evidence, shift_db, names[old])
        findings[old] = Finding(Sign.NOTHING, "")

    keys = {ap_key(ap) for ap in ignored}
    decisions = [
        Decision(ap, RULES[state, finding.sign], finding)
        for ap, state, finding in zip(names, states, findings, strict=True)
        if (state, finding.sign) in RULES and ap_key(ap) not in keys
    ]
    present = {names[ap] for ap in np.flatnonzero(signs == Sign.AS_MAPPED)}
    return Review(decisions, overlay.weight[stays] > 0, overlay.place[stays], present)


def _on_known_then_strange(scans: Scans, known: tuple[str, ...], ignored: Collection[str]) -> Scans:
    counts = np.bincount(scans.ap_index, minlength=len(scans.ap_ids))
    counts[scans.columns_in([*known, *ignored]) >= 0] = 0
    strangers = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_STRANGERS)]
    return scans.on_aps([*known, *sorted((scans.ap_ids[ap] for ap in strangers), key=ap_key)])
