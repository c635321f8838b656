"""Updating one part from recent scans: review, act, label, remember, refit."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, group_ids
from wayfix.core.locator import probabilities_of
from wayfix.core.places import Places, complete_labels
from wayfix.core.progress import Progress, share
from wayfix.core.readings import loudness
from wayfix.core.scans import Scans
from wayfix.core.visits import anonymous
from wayfix.drift import memory
from wayfix.drift.knowledge import Knowledge, Trust
from wayfix.drift.review import Review, review
from wayfix.drift.rules import Action, act
from wayfix.drift.stays import pooled, stay_ids
from wayfix.model.fitting import Plan, fit_part
from wayfix.model.gate import Signature
from wayfix.model.part import Part

# A stay that owes this share of its signal to surveyed access points is placed by them alone.
# Learned ones would only confirm the guesses that they were learned from.
ENOUGH_SURVEYED, TOO_LITTLE_SURVEYED = 0.35, 0.15
LABELLING_SHARE = 0.4  # Of the time to adapt.


class Update(NamedTuple):
    part: Part
    knowledge: Knowledge
    review: Review


def adapt_part(
    part: Part,
    knowledge: Knowledge,
    labelled: Scans,
    unlabelled: Scans,
    plan: Plan,
    progress: Progress,
) -> Update:
    """The part itself comes back, untouched, when there is nothing to act on or to learn."""
    rng, places = np.random.default_rng(plan.seed), part.places
    unlabelled, stays = memory.fair_stays(unlabelled, stay_ids(unlabelled), rng)
    if len(labelled):
        survey = complete_labels(Scans.concat([knowledge.survey, labelled]))
        labelled, places = survey[-len(labelled) :], Places.of(survey)
    found = review(knowledge, places, labelled, unlabelled, stays, plan.ignored)
    is_due = found.calls_for_refit or len(labelled) or (plan.blank.transfers and found.inside.any())
    if not (is_due or list(part.ap_ids) != knowledge.usable_aps(plan.ignored)):
        progress(1)
        return Update(part, knowledge, found)

    for decision in found.decisions:
        knowledge = act(knowledge, decision.action, decision.ap, decision.finding)
    if len(labelled):
        numbered = anonymous(labelled, prefix=f"{len(knowledge.survey)}+")
        knowledge = knowledge.joined(numbered, np.full(len(labelled), Trust.SURVEYED))
    unlabelled, stays = unlabelled[found.inside], group_ids(stays[found.inside])
    if len(unlabelled):
        logs = _log_chances(
            part, knowledge, unlabelled, stays, plan, share(progress, LABELLING_SHARE)
        )
        knowledge = knowledge.joined(*memory.placed(unlabelled, stays, logs, part.places, rng))
        progress = share(progress, 1 - LABELLING_SHARE)
    shunned = [decision.ap for decision in found.decisions if decision.action is Action.SHUN]
    knowledge = knowledge.select(
        memory.worth_keeping(knowledge, places.index_of(knowledge.scans)), shunned
    )
    part = (
        fit_part(knowledge, plan, progress, unlabelled)
        if len(labelled)
        else _refit(part, knowledge, unlabelled, plan, progress)
    )
    return Update(part, knowledge, found)


def _log_chances(
    part: Part, knowledge: Knowledge, scans: Scans, stays: Ints, plan: Plan, progress: Progress
) -> Floats:
    """Each stay's mean log probability per place, by quick refits on the corrected knowledge."""
    surveyed = knowledge.as_surveyed()
    power = loudness(scans.rss_dbm) ** 2
    anchored, known = (
        np.bincount(
            stays[scans.scan_index],
            power * (scans.columns_in(k.usable_aps(plan.ignored)) >= 0)[scans.ap_index],
        )
        for k in (surveyed, knowledge)
    )
    reliance = np.interp(anchored / (known + 1e-9), (TOO_LITTLE_SURVEYED, ENOUGH_SURVEYED), (0, 1))
    # A refit for the sake of a few stays is not worth its time.
    reliance = np.ones_like(reliance) if reliance.mean() > 0.97 else reliance
    voices = [(k, w) for k, w in ((surveyed, reliance), (knowledge, 1 - reliance)) if w.any()]
    logs = np.zeros((len(reliance), len(part.places)), np.float32)
    for source, weight in voices:
        labeller = _refit(part, source, scans, plan, share(progress, 1 / len(voices)), hurry=True)
        probabilities = probabilities_of(labeller.locator, scans.on_aps(labeller.ap_ids))
        logs += weight[:, None] * pooled(np.log(probabilities + 1e-9), stays)
    return logs


def _refit(
    part: Part,
    knowledge: Knowledge,
    recent: Scans,
    plan: Plan,
    progress: Progress,
    *,
    hurry: bool = False,
) -> Part:
    training = plan.training(knowledge, part.places, recent)
    former_columns = training.scans.columns_in(part.ap_ids)
    locator = part.locator.fit(
        replace(training, former_columns=former_columns, hurry=hurry), progress
    )
    return replace(part, signature=Signature.of(training.scans), locator=locator)
