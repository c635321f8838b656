"""From a survey to fitted parts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from wayfix.core.arrays import Bools, Floats, group_ids
from wayfix.core.decoding import Decoder
from wayfix.core.errors import InputError, notes
from wayfix.core.locator import Locator, Training, probabilities_of
from wayfix.core.parallel import spread
from wayfix.core.places import Places, complete_labels
from wayfix.core.progress import Progress, share
from wayfix.core.scans import Scans
from wayfix.core.visits import anonymous, deal
from wayfix.drift.borrowing import completed
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.memory import worth_training_on
from wayfix.model.gate import Signature
from wayfix.model.part import Part
from wayfix.model.partition import split
from wayfix.model.radius import Radius

HELD_OUT_ONE_IN = 7
MAX_HELD_OUT_SCANS = 4000
REHEARSAL_SHARE = 0.3  # Of the time to fit.
SHARPNESSES = np.array([0.7, 0.85, 1, 1.2, 1.45], np.float32)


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
        return replace(training, scans=scans, unlabelled=unlabelled).select(
            worth_training_on(knowledge, training.place_index)
        )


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
    """Rehearse with some of the survey held out, to choose settings and calibrate; then fit."""
    training = plan.training(knowledge, Places.of(knowledge.survey), recent)
    locator, decoder = plan.blank, training.decoder
    radius = Radius.uncalibrated(decoder.spacing_m)
    surveyed = training.select(training.scans.visit.astype(bool))  # Remembered scans have none.
    held = _held_out(surveyed)
    if held.any():
        rows = np.flatnonzero(held)
        held_out = surveyed.select(rows[:: len(rows) // MAX_HELD_OUT_SCANS + 1])
        rehearsal = replace(surveyed.select(~held), held_out=held_out)
        locator = locator.fit(rehearsal, share(progress, REHEARSAL_SHARE))
        probabilities = probabilities_of(locator, held_out.scans)
        if not locator.takes_mean and held_out.scans.has_position.all():
            sharpness = _sharpness(probabilities * rehearsal.occupied, held_out)
            decoder = Decoder(decoder.places, decoder.spacing_m, sharpness)
        decode = partial(decoder.decode, takes_mean=locator.takes_mean)
        radius = Radius.calibrated(decode, probabilities, held_out, rehearsal.occupied) or radius
        progress = share(progress, 1 - REHEARSAL_SHARE)
    return Part(Signature.of(training.scans), decoder, locator.fit(training, progress), radius)


def _sharpness(probabilities: Floats, held_out: Training) -> float:
    """A survey with one scan at each spot makes a locator too sure; one with many, too modest."""
    return float(held_out.best_of(SHARPNESSES, (probabilities**power for power in SHARPNESSES)))


def _held_out(training: Training) -> Bools:
    """Some whole places and some visits: in use, scans are taken both between spots and on them."""
    survey, rng = training.scans, np.random.default_rng(training.seed)
    spots, visits = survey.spot_ids(), group_ids(survey.visit)
    strata = np.where(survey.has_position, training.places.level[training.place_index], -1 - spots)
    strata -= strata.min()
    held = deal(visits, strata, HELD_OUT_ONE_IN, rng) == HELD_OUT_ONE_IN - 1
    if visits.max() > 1.5 * spots.max():  # Otherwise a visit is a whole place already.
        held |= survey.has_position & (
            deal(spots, strata, HELD_OUT_ONE_IN, rng) == HELD_OUT_ONE_IN - 1
        )
    still_surveyed = np.bincount(strata, ~held) > 0
    usable: Bools = (
        held & still_surveyed[strata] & (survey.has_position == survey.has_position.any())
    )
    return usable
