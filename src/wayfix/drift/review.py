"""One part's recent scans held against its map: the decisions that follow."""

from collections.abc import Collection, Iterable
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Ints, group_ids
from wayfix.core.names import ap_key
from wayfix.core.places import Places
from wayfix.core.scans import Scans
from wayfix.core.signal_map import SignalMap
from wayfix.core.visits import visit_ids
from wayfix.core.witnesses import router_ids
from wayfix.drift.borrowing import completed
from wayfix.drift.coverage import covered
from wayfix.drift.evidence import Finding, Sign, known_findings, settle, unmapped_finding
from wayfix.drift.homecoming import came_home
from wayfix.drift.knowledge import Knowledge, State
from wayfix.drift.lookalikes import Match, matches
from wayfix.drift.memory import has_more_to_learn
from wayfix.drift.rules import RULES, Action
from wayfix.drift.traffic import Traffic

SMOOTHING = 0.7  # Less than for locating: smoothing across walls would look like a shift.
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
    traffic, survey = Traffic.of(scans, stays, told), mapped.select(knowledge.surveyed)
    routers = router_ids(survey.scans)
    active = np.isin(knowledge.scans.ap_ids, knowledge.usable_aps(ignored))
    signals = SignalMap.of(survey, SMOOTHING)
    overlay, agreement = settle(traffic, signals, active, routers)
    seen_whole = covered(overlay, signals, places)
    findings = known_findings(traffic, overlay, agreement, places, routers)
    for ap in np.flatnonzero(~seen_whole):
        if findings[ap].sign is Sign.OFF_LEVEL:
            findings[ap] = Finding(Sign.NOTHING, "")
    heard = traffic.heard[:, : len(active)].any(axis=0)
    for ap in np.flatnonzero(came_home(knowledge, mapped, signals, traffic, active & heard)):
        findings[ap] = Finding(Sign.AS_SURVEYED, "heard as in the survey again")
    strangers = range(len(findings), len(scans.ap_ids))
    findings += [unmapped_finding(traffic, overlay, places, ap) for ap in strangers]
    steady = np.array([ap for ap in strangers if findings[ap].sign is Sign.ELSEWHERE], int)
    alike = matches(traffic, overlay, np.flatnonzero(seen_whole), steady, agreement.typical_misfit)
    findings = _with_resemblances(findings, scans.ap_ids, alike, knowledge.knows[0])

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


def _with_resemblances(
    findings: list[Finding], names: tuple[str, ...], alike: Iterable[Match], surveyed: Bools
) -> list[Finding]:
    """A silent access point has one successor at most, which then stands for both."""
    findings, alike = findings.copy(), sorted(alike)
    for match in alike:
        if match.is_close and (findings[match.known].sign, findings[match.unknown].sign) == (
            Sign.SILENT,
            Sign.ELSEWHERE,
        ):
            evidence = f"heard where the old name fell silent, correlation {match.correlation:.2f}"
            findings[match.unknown] = Finding(
                Sign.SUCCESSOR, evidence, match.shift_db, names[match.known]
            )
            findings[match.known] = Finding(Sign.NOTHING, "")
    for match in alike:
        if surveyed[match.known] and (found := findings[match.unknown]).sign is Sign.ELSEWHERE:
            evidence = f"{found.evidence}, much like {names[match.known]}"
            findings[match.unknown] = Finding(
                Sign.LOOKALIKE, evidence, match.shift_db, names[match.known]
            )
    return findings


def _on_known_then_strange(scans: Scans, known: tuple[str, ...], ignored: Collection[str]) -> Scans:
    counts = np.bincount(scans.ap_index, minlength=len(scans.ap_ids))
    counts[scans.columns_in([*known, *ignored]) >= 0] = 0
    strangers = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MAX_STRANGERS)]
    return scans.on_aps([*known, *sorted((scans.ap_ids[ap] for ap in strangers), key=ap_key)])
