"""Living through a history period by period, with and without adapting."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wayfix.analysis.evaluation import Evaluation, evaluate
from wayfix.core.errors import InputError
from wayfix.core.history import History
from wayfix.core.progress import Progress, share, silent
from wayfix.drift.changes import Changes
from wayfix.model.model import fit

ADAPTED, NOT_ADAPTED, BEFORE = "adapted", "not adapted", "before update"
PLAIN_KNN, POWED_KNN, NEW_SURVEY = "plain kNN", "powed kNN", "kNN, new survey"


class Step(NamedTuple):
    """One period: each contender's evaluation, and what the update found."""

    period: str
    evaluations: dict[str, Evaluation]
    changes: Changes


@dataclass(frozen=True)
class Replay:
    method: str
    history: History
    steps: list[Step]

    @property
    def measure(self) -> str:
        """The score that stands for accuracy."""
        return "mean_m" if self.history.survey.has_position.any() else "room_rate"

    def series(self, contender: str, score: str | None = None) -> list[float]:
        """One score per period; NaN where there is none."""
        evaluations = (step.evaluations.get(contender) for step in self.steps)
        values = (getattr(e.overall, score or self.measure) if e else None for e in evaluations)
        return [np.nan if value is None else value for value in values]

    def mean(
        self, contender: str, score: str | None = None, periods: slice = slice(None)
    ) -> float | None:
        """Over all test scans of some periods."""
        values = np.array(self.series(contender, score))[periods]
        sizes = np.array([len(period.test) for period in self.history.periods])[periods]
        scored = ~np.isnan(values)
        return float(np.average(values[scored], weights=sizes[scored])) if scored.any() else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "periods": [
                {
                    "period": step.period,
                    "scores": {name: e.overall._asdict() for name, e in step.evaluations.items()},
                    "changes": step.changes.to_dict(),
                }
                for step in self.steps
            ],
        }


def replay(history: History, *, progress: Progress = silent, **options: Any) -> Replay:
    """Fit once; then in each period adapt on its traffic, without labels, and locate its test.

    `options` go to `fit`.
    """
    if not history.periods:
        raise InputError("A replay needs at least one period after the survey.")
    progress = share(progress, 1 / (len(history.periods) + 1))
    model = fit(history.survey, progress=progress, **options)
    fixed = {
        NOT_ADAPTED: model,
        PLAIN_KNN: fit(history.survey, method="knn"),
        POWED_KNN: fit(history.survey, method="powed-knn"),
    }
    steps = []
    for period in history.periods:
        before = model
        model = model.adapt(period.traffic.without_places(), progress=progress)
        models = {ADAPTED: model, BEFORE: before, **fixed}
        if period.new_survey.n_heard.any():
            models[NEW_SURVEY] = fit(period.new_survey, method="knn")
        steps.append(
            Step(
                period.name,
                {name: evaluate(m, period.test) for name, m in models.items()},
                model.changes,
            )
        )
    return Replay(model.method, history, steps)
