"""The trials of Hailu et al. (2024) on one month of the library."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from wayfix import methods
from wayfix.core.scans import Scans
from wayfix.core.visits import deal, visit_ids
from wayfix.methods.settings import HYBRIDS
from wayfix.methods.system import baseline
from wayfix.studies.results import PUBLISHED
from wayfix.studies.trials import ENGINE, LABELS, Split, Trial

PROPOSED, HYBRID = "Ada-LT IP", "Ada-LT IP, hybrid"
SHARES = (0.5, 0.8, 0.85, 0.9, 0.95, 0.99)
KEYS = {label: name for name, label in LABELS.items()} | {PROPOSED: "proposed"}


class Month:
    """Every classifier on every kind of features. The target is the test scans, unlabelled."""

    def __init__(self, data: tuple[int, Scans, list[Scans]], seed: int) -> None:
        number, survey, tests = data
        self.number, self.target = number, Scans.concat(tests).without_places()
        self.original = Split(survey, tests, seed, survey.ap_ids)
        selector = methods.MeanSignalSelector().fit(
            self.original.source, X_target=self.original.levels(self.target)
        )
        self.selected = self.original.on_columns(selector.get_support())
        self.order = _best_order(self.selected)
        self.last_rows = {
            HYBRID: self.selected.run(methods.AdaLT(features=self.order), self.target),
            ENGINE: self.original.run_engine(),
        }
        levels = {"features": "levels", "threshold": 1}
        self.trials = {
            "original": self._compare(self.original, list, **levels),
            "mean-signal": self._compare(self.selected, list, **levels),
            "fisher": self._compare(
                self.selected, lambda: [methods.FisherDiscriminant()], features="fisher"
            ),
        }
        self.by_share = [self._with_pca(share) for share in SHARES]

    def _with_pca(self, share: float) -> dict[str, Trial]:
        split = replace(self.selected, tests=self.selected.tests[:1])
        return self._compare(
            split, lambda: [methods.VariancePca(share=share)], features="pca", share=share
        )

    def _compare(
        self, split: Split, steps: Callable[[], list[Any]], **settings: Any
    ) -> dict[str, Trial]:
        trials = {
            label: split.run(make_pipeline(*steps(), baseline(name)))
            for name, label in LABELS.items()
        }
        return trials | {PROPOSED: split.run(methods.AdaLT(**settings))} | self.last_rows

    def published(self, features: str, label: str) -> list[Any]:
        return PUBLISHED["ada-lt"][features][str(self.number)].get(KEYS.get(label), [None] * 5)

    def share_series(self, label: str, score: str) -> list[float]:
        return [getattr(trials[label].scores, score) for trials in self.by_share]


def _best_order(split: Split) -> str:
    """Algorithm 2, step 7: by the error on one visit in four, held out of the survey."""
    survey = split.survey
    held = deal(visit_ids(survey), survey.spot_ids(), 4, np.random.default_rng(split.seed)) == 0
    rehearsal = replace(split, survey=survey[~held], tests=[survey[held]])
    return min(HYBRIDS, key=lambda h: rehearsal.run(methods.AdaLT(features=h)).errors_m.mean())
