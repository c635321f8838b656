"""One part of a site, usually a building: its places, its locator and its radius."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from wayfix.core.arrays import Bools, Floats
from wayfix.core.decoding import Decoder, Estimates
from wayfix.core.locator import Locator, Training
from wayfix.core.places import Places
from wayfix.core.progress import Progress, share
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.core.visits import deal, stretch_ids, visit_ids
from wayfix.model.radius import Radius

HELD_OUT_ONE_IN = 6
MAX_HELD_OUT_SCANS = 3000
REHEARSAL_SHARE = 0.35  # Of the time to fit.


@dataclass(frozen=True, eq=False)
class Part:
    ap_ids: tuple[str, ...]
    decoder: Decoder
    locator: Locator
    radius: Radius

    @classmethod
    def fit(cls, survey: Scans, locator: Locator, seed: int, progress: Progress) -> Part:
        """Rehearse with some of the survey held out, to choose settings and calibrate; then fit."""
        survey = survey.on_aps(survey.heard_aps())
        places = Places.of(survey)
        training = Training(survey, places, places.index_of(survey), seed)
        radius = Radius.uncalibrated(training.decoder.spacing_m)
        held = _held_out(training)
        if held.any():
            rows = np.flatnonzero(held)
            held_out = training.select(rows[:: len(rows) // MAX_HELD_OUT_SCANS + 1])
            rehearsal = replace(training.select(~held), held_out=held_out)
            locator = locator.fit(rehearsal, share(progress, REHEARSAL_SHARE))
            radius = _calibrated(locator, rehearsal, held_out) or radius
            progress = share(progress, 1 - REHEARSAL_SHARE)
        return cls(survey.ap_ids, training.decoder, locator.fit(training, progress), radius)

    @property
    def places(self) -> Places:
        return self.decoder.places

    def locate(self, readings: Readings) -> Estimates:
        probabilities = self.locator.probabilities(readings)
        return self.decoder.decode(probabilities, takes_mean=self.locator.takes_mean)


def _held_out(training: Training) -> Bools:
    """Whole places or stretches of a walk; or, with rooms only, visits to rooms that had several."""
    survey, rng = training.scans, np.random.default_rng(training.seed)
    if survey.has_position.any():
        stretches = stretch_ids(survey)
        walks = stretches.max() < visit_ids(survey).max() / 2
        groups = stretches if walks else survey.spot_ids()
        strata, spared = training.places.level[training.place_index], ~survey.has_position
    else:
        groups, strata = visit_ids(survey), training.place_index
        spared = np.zeros(len(survey), bool)
    held = (deal(groups, strata, HELD_OUT_ONE_IN, rng) == HELD_OUT_ONE_IN - 1) & ~spared
    still_surveyed = np.bincount(strata, ~held) > 0
    usable: Bools = held & still_surveyed[strata]
    return usable


def _calibrated(locator: Locator, rehearsal: Training, held_out: Training) -> Radius | None:
    probabilities: Floats = np.concatenate([locator.probabilities(b) for b in held_out.scans.blocks()])
    # In use, no place stands at the very spot of a scan that was taken between surveyed ones.
    probabilities *= np.bincount(rehearsal.place_index, minlength=len(rehearsal.places)) > 0
    estimates = rehearsal.decoder.decode(probabilities, takes_mean=locator.takes_mean)
    errors_m = np.linalg.norm(estimates.xy_m - held_out.scans.xy_m, axis=1)
    scored = ~np.isnan(errors_m)
    if not scored.any():
        return None
    return Radius.calibrated(errors_m[scored], estimates.spread_m[scored], held_out.place_index[scored])
