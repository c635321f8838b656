"""How well a model should locate at each spot, found by trying it on scans made for the purpose."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, blocks
from wayfix.drift.borrowing import completed
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.memory import worth_training_on
from wayfix.engine.recipes import WIDE
from wayfix.engine.synthetic import Synthesiser
from wayfix.model.part import Part

TRIALS_PER_PLACE = 16


class Trials(NamedTuple):
    """For each trial its true place, and the radius and the error of its fix."""

    place: Ints
    radius_m: Floats
    error_m: Floats


def trials(part: Part, knowledge: Knowledge) -> Trials:
    """Locate blends of the survey's scans, as other phones would hear them today.

    The survey's own scans would not do: the model has learned them by heart.
    """
    training = completed(knowledge, part.places, seed=0)
    training = training.select(worth_training_on(knowledge, training.place_index))
    training = replace(training, scans=training.scans.on_aps(part.ap_ids))
    synthesiser, found = Synthesiser(training, WIDE, np.random.default_rng(0)), []
    for rows in blocks(TRIALS_PER_PLACE * len(part.places)):
        readings, places, shares = synthesiser.draw(rows.stop - rows.start)
        estimates = part.locate(readings)
        true_m = np.einsum("ij,ijk->ik", shares, np.nan_to_num(part.places.xy_m)[places])
        error_m = np.linalg.norm(estimates.xy_m - true_m, axis=1)
        place = places[np.arange(len(places)), shares.argmax(axis=1)]
        scored = part.places.measured[place] & np.isfinite(error_m)
        found.append((place[scored], part.radius(estimates.spread_m)[scored], error_m[scored]))
    return Trials(*map(np.concatenate, zip(*found, strict=True)))


def expected_radii_m(tried: Trials) -> Floats:
    """Each trial's say on the radius at its place.

    The radius is calibrated, but blind to a steady pull, as from an outer wall inwards. The error
    sees that, but is too small, since the blends come from the survey. So the radius sets the
    scale, and both have an equal say in the pattern.
    """
    scale = tried.radius_m.sum() / (tried.error_m.sum() + 1e-9)
    radii_m: Floats = (tried.radius_m + scale * tried.error_m) / 2
    return radii_m
