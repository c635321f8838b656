"""Running an estimator as the papers do: it answers with the winning point."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from wayfix import methods
from wayfix.analysis.evaluation import Evaluation, Scores, evaluate
from wayfix.core.arrays import Floats
from wayfix.core.errors import InputError
from wayfix.core.fixes import Fixes
from wayfix.core.parallel import Result, spread
from wayfix.core.places import Places
from wayfix.core.progress import Progress, silent
from wayfix.core.scans import Scans
from wayfix.methods.adapter import even_sample
from wayfix.methods.base import quietly, seeded
from wayfix.model.catalogue import DEFAULT_METHOD
from wayfix.model.model import Model, fit

ENGINE = "wayfix default"
LABELS = {
    "tree": "Decision tree",
    "knn": "kNN",
    "svm": "SVM",
    "logistic": "Logistic regression",
    "forest": "Random forest",
    "gmm": "Gaussian mixture",
    "mlp": "MLP",
}


class Trial(NamedTuple):
    """An evaluation per test set, and the processor time for all of them."""

    evaluations: list[Evaluation]
    fit_s: float
    predict_s: float
    fitted: Any

    @property
    def scores(self) -> Scores:
        """Of the first test set."""
        return self.evaluations[0].overall

    @property
    def errors_m(self) -> Floats:
        return np.concatenate([evaluation.errors_m for evaluation in self.evaluations])

    def each(self, score: str) -> list[float]:
        return [getattr(evaluation.overall, score) for evaluation in self.evaluations]


@dataclass(frozen=True, eq=False)
class Split:
    """A survey and its test sets. Estimators see the columns `ap_ids`: by default, the heard."""

    survey: Scans
    tests: Sequence[Scans]
    seed: int = 0
    ap_ids: Sequence[str] = ()

    @cached_property
    def places(self) -> Places:
        return Places.of(self.survey)

    @cached_property
    def source(self) -> Floats:
        return self.levels(self.survey)

    @cached_property
    def queries(self) -> list[Floats]:
        return [self.levels(test) for test in self.tests]

    def levels(self, scans: Scans) -> Floats:
        return scans.on_aps(self.ap_ids or self.survey.heard_aps()).to_array()

    def on_columns(self, columns: Any) -> Split:
        """With only some of the access points."""
        return replace(
            self, ap_ids=np.array(self.ap_ids or self.survey.heard_aps())[columns].tolist()
        )

    def strongest(self, count: int) -> Split:
        """With only the access points of the highest mean signal."""
        signal_db = methods.MeanSignalSelector().fit(self.source).signal_db_
        return self.on_columns(np.argsort(-signal_db, kind="stable")[:count])

    def run(self, estimator: Any, target: Scans | None = None) -> Trial:
        """Fit and test an estimator. A transfer method may be given unlabelled `target` scans."""
        given = {"X_target": self.levels(target)} if target else {}
        source, points = self.source, self.places.index_of(self.survey)
        start_s = time.process_time()
        with quietly():
            seeded(estimator, self.seed % 2**32).fit(source, points, **given)
        fit_s = time.process_time() - start_s
        queries = self.queries
        start_s = time.process_time()
        answers = [estimator.predict(query) for query in queries]
        predict_s = time.process_time() - start_s
        return Trial(list(map(self._scored, answers, self.tests)), fit_s, predict_s, estimator)

    def run_each(
        self, estimators: Iterable[Any], target: Scans | None = None, progress: Progress = silent
    ) -> list[Trial]:
        return each(partial(self.run, target=target), list(estimators), progress)

    def _scored(self, points: Any, test: Scans) -> Evaluation:
        fixes = Fixes.unknown(len(test))
        fixes.x[:], fixes.y[:] = self.places.xy_m[points].T
        fixes.known[:] = True
        return Evaluation.of(fixes, test, self.survey)

    def run_engine(self) -> Trial:
        """Fit and test wayfix's own method, which answers between the points too."""
        return each(self._run_method, [DEFAULT_METHOD])[0]  # One job, to be timed where it runs.

    def _run_method(self, method: str) -> Trial:
        start_s = time.process_time()
        model = fit(self.survey, method=method, seed=self.seed)
        fit_s = time.process_time() - start_s
        return self.test_model(model)._replace(fit_s=fit_s)

    def test_model(self, model: Model) -> Trial:
        start_s = time.process_time()
        evaluations = [evaluate(model, test) for test in self.tests]
        return Trial(evaluations, 0, time.process_time() - start_s, model)


def each(
    work: Callable[[Any], Result], jobs: Sequence[Any], progress: Progress = silent
) -> list[Result]:
    """On the cluster, or else in turn: trials read the processor time of their whole process."""
    return spread(partial(_reported, work), jobs, progress, threads=False)


def _reported(work: Callable[[Any], Result], job: Any, progress: Progress) -> Result:
    result = work(job)
    progress(1)
    return result


def positioned(scans: Scans, most: int, seed: int) -> Scans:
    """At most `most` of the scans that have a position, taking turns between the spots."""
    scans = scans[scans.has_position & (scans.n_heard > 0)]
    if not len(scans):
        raise InputError("A study measures metres, so it needs survey and test scans with x and y.")
    return scans[even_sample(scans.spot_ids(), most, seed)]
