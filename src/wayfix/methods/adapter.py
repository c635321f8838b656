"""Any scikit-learn estimator as a `Locator`. A class is a place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from wayfix import methods
from wayfix.core.arrays import Arrays, Floats, Ints, ranks_within
from wayfix.core.errors import InputError
from wayfix.core.locator import Training, probabilities_of
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Readings
from wayfix.methods import storing
from wayfix.methods.base import Estimator, FillUnheard, quietly, seeded
from wayfix.methods.regressing import PlaceRegressor
from wayfix.methods.settings import HYBRIDS, check_names, check_values
from wayfix.methods.system import class_probabilities

MAX_SCANS = 20_000  # Per part. Dense arrays and kernel machines cannot afford more.
MIN_MISSES = 10  # Unlike the papers' targets, a site's traffic may cover only a corner of it.


@dataclass(frozen=True, eq=False)
class EstimatorLocator:
    """Build one with `named` or `around`.

    Attributes
    ----------
    estimator : with its settings, which a refit keeps.
    choices : alternative settings, to choose among on held-out visits.
    is_ours : whether `load` could build it again from the name of its method.
    fitted : None if the survey has just one place, which needs no estimator.
    places : the place that each of its classes stands for.
    """

    estimator: Any
    choices: Sequence[Mapping[str, Any]] = ()
    is_ours: bool = False
    fitted: Any = None
    places: Ints | None = None
    n_places: int = 0
    takes_mean = True

    @classmethod
    def named(cls, method: str, kind: str, settings: Mapping[str, Any]) -> Self:
        """One of `wayfix.methods`."""
        estimator = getattr(methods, kind)()
        valid = [name for name in estimator.get_params() if name != "random_state"]
        check_names(method, settings, valid)
        check_values(settings)
        if not isinstance(settings.get("classifier", ""), str):
            raise InputError(
                f"Name the classifier, or pass wayfix.methods.{kind}(classifier=...) as the method."
            )
        if "min_misses" in valid:
            estimator.set_params(min_misses=MIN_MISSES)
        is_open = "features" in valid and "features" not in settings
        return cls(
            estimator.set_params(**settings),
            [{"features": hybrid} for hybrid in HYBRIDS if is_open],
            is_ours=True,
        )

    @classmethod
    def around(cls, estimator: Any, settings: Mapping[str, Any]) -> Self:
        """Someone's own classifier or regressor. It is cloned, never changed."""
        if not isinstance(estimator, BaseEstimator) or not (
            is_classifier(estimator) or is_regressor(estimator)
        ):
            raise InputError(
                "A method is a name, or an instance of a scikit-learn classifier or regressor; "
                f"{estimator!r} is neither."
            )
        check_names(type(estimator).__name__, settings, estimator.get_params())
        return cls(clone(estimator).set_params(**settings))

    @property
    def transfers(self) -> bool:
        return bool(has_fit_parameter(self.estimator, "X_target"))

    def fit(self, training: Training, progress: Progress = silent) -> Self:
        held_out = training.held_out
        if held_out and self.choices:
            rivals = (
                replace(self, estimator=clone(self.estimator).set_params(**choice))._fit(training)
                for choice in self.choices
            )
            fitted = min(rivals, key=lambda rival: rival._loss(held_out))
        else:
            fitted = self._fit(training)
        progress(1)
        return fitted

    def probabilities(self, readings: Readings) -> Floats:
        probabilities = np.zeros((readings.shape[0], self.n_places), np.float32)
        if len(probabilities):
            rss_dbm = readings.dense(readings.rss_dbm, np.nan)
            scores = 1 if self.fitted is None else class_probabilities(self.fitted, rss_dbm)
            probabilities[:, self.places] = scores
        return probabilities

    def to_arrays(self) -> Arrays:
        if not self.is_ours:
            raise InputError(
                "A model made with your own estimator cannot be saved, since a model file holds "
                "no code. Use it from Python, or fit a method by its name."
            )
        return {
            "estimators": storing.pack([self.estimator, self.fitted]),
            "places": np.asarray(self.places),
            "n_places": np.array(self.n_places),
        }

    def with_arrays(self, arrays: Arrays) -> Self:
        estimator, fitted = storing.unpack(arrays["estimators"])
        places, n_places = arrays["places"], int(arrays["n_places"])
        return replace(self, estimator=estimator, fitted=fitted, places=places, n_places=n_places)

    def _fit(self, training: Training) -> Self:
        training = training.select(even_sample(training.place_index, MAX_SCANS, training.seed))
        places, codes = np.unique(training.place_index, return_inverse=True)
        fitted = None
        if len(places) > 1:
            fitted, given = self._blank(training), {}
            if self.transfers and training.unlabelled:
                given["X_target"] = training.unlabelled[:MAX_SCANS].to_array()
            if is_regressor(fitted):
                fitted, places = PlaceRegressor(fitted, training), np.arange(len(training.places))
            with quietly():
                fitted.fit(training.scans.to_array(), codes, **given)
        return replace(self, fitted=fitted, places=places, n_places=len(training.places))

    def _blank(self, training: Training) -> Any:
        """A seeded copy that takes NaN and, if it regresses, several outputs."""
        blank = seeded(clone(self.estimator), training.seed % 2**32)
        takes_nan = self.transfers or _starts_with_ours(blank)
        if is_regressor(blank) and not get_tags(blank).target_tags.multi_output:
            blank = MultiOutputRegressor(blank)
        return blank if takes_nan else make_pipeline(FillUnheard(), blank)

    def _loss(self, held_out: Training) -> float:
        return float(held_out.losses(probabilities_of(self, held_out.scans)).mean())


def _starts_with_ours(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _starts_with_ours(estimator[0])
    if isinstance(estimator, Estimator):
        return True
    return hasattr(estimator, "estimator") and _starts_with_ours(estimator.estimator)  # A search.


def even_sample(groups: Ints, most: int, seed: int) -> Ints:
    """At most so many rows, in their order, drawn from each group in turn."""
    lots = np.random.default_rng(seed).random(len(groups))
    return np.sort(np.lexsort((lots, ranks_within(groups, lots)))[:most])
