"""From a survey to fitted parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from wayfix.core.errors import InputError, notes
from wayfix.core.locator import Locator, Training
from wayfix.core.parallel import spread
from wayfix.core.places import Places, complete_labels
from wayfix.core.progress import Progress, share
from wayfix.core.scans import Scans
from wayfix.core.visits import anonymous
from wayfix.drift.borrowing import completed
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.memory import newest, worth_training_on
from wayfix.drift.retouching import retouched
from wayfix.model.gate import Signature
from wayfix.model.part import Part
from wayfix.model.partition import split
from wayfix.model.rehearsal import rehearse

REHEARSAL_SHARE = 0.3  # Of the time to fit.


@dataclass(frozen=True)
class Plan:
    """What stays the same each time a part of one model is fitted."""

    settings: dict[str, Any]
    blank: Locator
    seed: int
    ignored: tuple[str, ...]

    def training(
        self, knowledge: Knowledge, places: Places, recent: Scans | None = None
    ) -> Training:
        training = completed(knowledge, places, self.seed)
        scans = training.scans.on_aps(knowledge.usable_aps(self.ignored))
        if not len(scans.ap_index):
            raise InputError(
                "No access point would be left to locate by. Ignore fewer, or survey again."
            )
        unlabelled = recent.on_aps(scans.ap_ids) if recent else None
        training = replace(training, scans=scans, unlabelled=unlabelled)
        training = retouched(training, knowledge.surveyed, newest(knowledge, training.place_index))
        return training.select(worth_training_on(knowledge, training.place_index))


def usable_survey(scans: Scans) -> Scans:
    """The scans that have a label and heard something."""
    if not scans.is_labelled.any():
        raise InputError("A survey needs scans with x and y, or with a room, and none has them.")
    usable = scans.is_labelled & (scans.n_heard > 0)
    if not usable.any():
        raise InputError("No labelled scan heard an access point. Levels must be in dBm, like -60.")
    for left_out, reason in (
        (~scans.is_labelled, "have neither a position nor a room"),
        (scans.is_labelled & ~usable, "heard nothing"),
    ):
        if left_out.any():
            notes.warning(
                f"Left out {left_out.sum():,} of {len(scans):,} survey scans that {reason}."
            )
    return complete_labels(scans if usable.all() else scans[usable])


def fit_parts(survey: Scans, plan: Plan, progress: Progress) -> list[tuple[Part, Knowledge]]:
    known = split(anonymous(survey))
    return list(zip(spread(partial(_fit_job, plan), known, progress), known, strict=True))


def _fit_job(plan: Plan, knowledge: Knowledge, progress: Progress) -> Part:
    return fit_part(knowledge, plan, progress)


def fit_part(
    knowledge: Knowledge, plan: Plan, progress: Progress, recent: Scans | None = None
) -> Part:
    training = plan.training(knowledge, Places.of(knowledge.survey), recent)
    locator, decoder, radius = rehearse(plan.blank, training, share(progress, REHEARSAL_SHARE))
    locator = locator.fit(training, share(progress, 1 - REHEARSAL_SHARE))
    return Part(Signature.of(training.scans), decoder, locator, radius)
