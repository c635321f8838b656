"""Updating one part from recent scans: review, label, remember, refit."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Ints, group_ids
from wayfix.core.places import Places, complete_labels
from wayfix.core.progress import Progress, share
from wayfix.core.scans import Scans
from wayfix.core.visits import anonymous, visit_ids
from wayfix.drift import memory
from wayfix.drift.borrowing import completed
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.review import Decision, Review, review
from wayfix.drift.rules import Action, act
from wayfix.drift.stays import joint, stay_ids
from wayfix.model.fitting import Plan, fit_part
from wayfix.model.gate import Signature
from wayfix.model.part import Part

MAX_SCANS = 20_000  # More say nothing new about one part.
LABELLING_SHARE = 0.35  # Of the time to adapt.


class Update(NamedTuple):
    part: Part
    knowledge: Knowledge
    decisions: list[Decision]
    present: set[str]
    n_inside: int


def adapt_part(
    part: Part,
    knowledge: Knowledge,
    labelled: Scans,
    unlabelled: Scans,
    plan: Plan,
    progress: Progress,
) -> Update:
    """The part itself comes back, untouched, when there is nothing to act on or to learn."""
    rng = np.random.default_rng(plan.seed)
    unlabelled, stays = _thinned(unlabelled, rng)
    places = part.places
    if len(labelled):
        survey = complete_labels(Scans.concat([knowledge.survey, labelled]))
        labelled, places = survey[-len(labelled) :], Places.of(survey)
    mapped = completed(knowledge, places, plan.seed)
    found = Review([], np.zeros(0, bool), np.zeros(0, int), set())
    if len(labelled) + len(unlabelled):
        all_stays = group_ids(np.concatenate([-1 - visit_ids(labelled), stays]))
        found = review(
            knowledge, mapped, Scans.concat([labelled, unlabelled]), all_stays, plan.ignored
        )
    inside = found.inside[len(labelled) :]
    decisions = [d for d in found.decisions if d.action is not Action.LEARN_QUIETLY]
    due = bool(
        decisions or len(labelled) or list(part.ap_ids) != knowledge.usable_aps(plan.ignored)
    )
    if due or (
        inside.any()
        and memory.has_more_to_learn(knowledge, mapped.place_index, found.place[found.inside])
    ):
        for decision in found.decisions:
            knowledge = act(knowledge, decision.action, decision.ap, decision.finding)
        remembered = unlabelled[inside]
        if len(remembered):
            corrected = any(d.action is not Action.LEARN for d in decisions)
            labeller = (
                _refit(part, knowledge, plan, share(progress, LABELLING_SHARE), hurry=True)
                if corrected
                else part
            )
            remembered = _placed(remembered, group_ids(stays[inside]), labeller, rng)
            progress = share(progress, 1 - LABELLING_SHARE * corrected)
        knowledge = _remember(
            knowledge,
            labelled,
            remembered,
            places,
            [d.ap for d in decisions if d.action is Action.SHUN],
        )
        part = (
            fit_part(knowledge, plan, progress)
            if len(labelled)
            else _refit(part, knowledge, plan, progress)
        )
    else:
        progress(1)
    return Update(part, knowledge, decisions, found.present, int(inside.sum()))


def _thinned(scans: Scans, rng: np.random.Generator) -> tuple[Scans, Ints]:
    """At most `MAX_SCANS` in whole stays, taking turns between devices; and their stays."""
    stays = stay_ids(scans)
    if len(scans) > MAX_SCANS:
        kept = memory.fair_stays(stays, group_ids(scans.device), MAX_SCANS, rng)
        scans, stays = scans[kept], group_ids(stays[kept])
    return scans, stays


def _refit(
    part: Part, knowledge: Knowledge, plan: Plan, progress: Progress, *, hurry: bool = False
) -> Part:
    training = plan.training(knowledge, part.places)
    training = replace(training, former_columns=training.scans.columns_in(part.ap_ids), hurry=hurry)
    return replace(
        part, signature=Signature.of(training.scans), locator=part.locator.fit(training, progress)
    )


def _placed(scans: Scans, stays: Ints, part: Part, rng: np.random.Generator) -> Scans:
    """A fair sample of the scans, labelled with where their stay seems to be and nothing else."""
    probabilities = np.concatenate(
        [part.locator.probabilities(b) for b in scans.on_aps(part.ap_ids).blocks()]
    )
    estimates = part.decoder.decode(joint(probabilities, stays), takes_mean=part.locator.takes_mean)
    place, places = estimates.place[stays], part.places
    placed = scans.with_labels(
        xy_m=np.where(places.measured[place, None], estimates.xy_m[stays].round(1), np.nan),
        building=places.building[place],
        floor=places.floor[place],
        room=places.room[place],
        device=None,
        visit=None,
        time_s=np.nan,
    )
    place = places.index_of(placed)
    kept = np.flatnonzero(memory.fair_sample(place, group_ids(scans.device), len(places), rng))
    # In the order of places, so that the order of rows cannot retrace anyone's path.
    return placed[kept[np.lexsort((rng.random(len(kept)), place[kept]))]]


def _remember(
    knowledge: Knowledge, labelled: Scans, placed: Scans, places: Places, shunned: list[str]
) -> Knowledge:
    if len(labelled) + len(placed):
        labelled = anonymous(labelled, prefix=f"{len(knowledge.survey)}+")
        knowledge = knowledge.joined(
            Scans.concat([labelled, placed]), np.arange(len(labelled) + len(placed)) < len(labelled)
        )
    return knowledge.select(
        memory.worth_keeping(knowledge, places.index_of(knowledge.scans)), shunned
    )
