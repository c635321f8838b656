"""A fit with some of the survey held out, to choose settings and to calibrate the radius."""

from dataclasses import replace
from functools import partial

import numpy as np

from wayfix.core.arrays import Bools, Floats, group_ids
from wayfix.core.decoding import Decoder
from wayfix.core.locator import Locator, Training, probabilities_of
from wayfix.core.progress import Progress
from wayfix.core.visits import deal
from wayfix.model.radius import Radius

HELD_OUT_ONE_IN = 7
MAX_HELD_OUT_SCANS = 4000
SHARPNESSES = np.array([0.7, 0.85, 1, 1.2, 1.45], np.float32)


def rehearse(
    locator: Locator, training: Training, progress: Progress
) -> tuple[Locator, Decoder, Radius]:
    """The locator to start the real fit from, and the decoder and radius that suit it."""
    decoder, usual_radius = training.decoder, Radius.uncalibrated(training.decoder.spacing_m)
    surveyed = training.select(training.scans.visit.astype(bool))  # Remembered scans have none.
    held = _held_out(surveyed)
    if not held.any():
        progress(1)
        return locator, decoder, usual_radius

    rows = np.flatnonzero(held)[:: held.sum() // MAX_HELD_OUT_SCANS + 1]
    held_out = surveyed.select(rows)
    rehearsal = replace(surveyed.select(~held), held_out=held_out)
    locator = locator.fit(rehearsal, progress)
    probabilities = probabilities_of(locator, held_out.scans)
    # Visits to surveyed spots would always ask for more sharpness.
    between = held_out.lies_between(rehearsal)
    if between.any() and not locator.takes_mean:
        power = _sharpness(probabilities[between] * rehearsal.occupied, held_out.select(between))
        decoder = Decoder(decoder.places, decoder.spacing_m, power)
    decode = partial(decoder.decode, takes_mean=locator.takes_mean)
    radius = Radius.calibrated(decode, probabilities, held_out, rehearsal.occupied)
    return locator, decoder, radius or usual_radius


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
