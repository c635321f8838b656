"""Scoring a survey by itself."""

from typing import Any

import numpy as np

from wayfix.analysis.evaluation import Evaluation
from wayfix.core.arrays import Ints, first_rows, group_ids
from wayfix.core.errors import InputError, notes
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.progress import Progress, share, silent
from wayfix.core.scans import Scans
from wayfix.core.visits import copy_ids, deal, stretch_ids
from wayfix.model.fitting import usable_survey
from wayfix.model.model import fit

N_FOLDS = 5
ENOUGH_VISITS = 30  # With fewer, chance moves the figures by a fifth or more.


def cross_validate(
    survey: Scans, *, seed: int = 0, progress: Progress = silent, **options: Any
) -> Evaluation:
    """Locate each visit with a model fitted without it. `options` go to `fit`."""
    survey = usable_survey(survey)
    groups = _groups(survey)
    strata = group_ids(survey.building, survey.floor, survey.room)
    folds = deal(groups, strata, N_FOLDS, np.random.default_rng(seed))
    if not folds.any():
        raise InputError(
            "The survey holds one visit, so there is nothing to test it on. Survey more spots."
        )
    fixes, n_folds = Fixes.unknown(len(survey)), int(folds.max()) + 1
    for fold in range(n_folds):
        model = fit(
            survey[folds != fold], seed=seed, progress=share(progress, 1 / n_folds), **options
        )
        located = model.locate(survey[folds == fold])
        for name in Fix._fields:
            getattr(fixes, name)[folds == fold] = getattr(located, name)
    return Evaluation.of(fixes, survey, survey)


def _groups(survey: Scans) -> Ints:
    """Visits; but a room with only one could never be named, so that one is split by scan."""
    visits, spots = stretch_ids(survey), survey.spot_ids()
    lone = ~survey.has_position & (
        np.bincount(spots[first_rows(visits)], minlength=spots.max() + 1)[spots] == 1
    )
    # A scan that was sent again, even on another visit, must not be tested against itself.
    copies = group_ids(spots, copy_ids(survey))
    groups = group_ids(lone, np.where(lone, copies, visits))[first_rows(copies)][copies]
    if lone.any():
        notes.warning(
            f"Too few visits for a fair figure: {len(set(spots[lone]))} rooms have only one, which "
            "was split by distinct scan, so expect worse in use. Visit each room again later."
        )
    elif (n_visits := len(np.unique(groups))) < ENOUGH_VISITS:
        notes.warning(f"Too few visits ({n_visits}) for a steady figure; it takes {ENOUGH_VISITS}.")
    return groups
