"""What the estimators share: checking the input, a level for not heard, and seeds."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wayfix.core.arrays import Floats, Ints, split_rows
from wayfix.methods.settings import check_values

LEVELS = {"ensure_all_finite": "allow-nan", "dtype": [np.float64, np.float32]}


@contextmanager
def quietly() -> Iterator[None]:
    """Here it is normal to have one scan per class, and to stop at a budget of iterations."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def seeded(estimator: Any, seed: Any) -> Any:
    """The estimator, with a seed for every part of it that has none."""
    params = estimator.get_params()
    unset = [name for name in params if name.endswith("random_state") and params[name] is None]
    return estimator.set_params(**dict.fromkeys(unset, seed))


def class_means(levels: Floats, codes: Ints) -> Floats:
    return np.array([levels[rows].mean(axis=0, dtype=float) for rows in split_rows(codes)])


class Estimator(BaseEstimator):
    """Takes NaN for not heard, which counts as `unheard_dbm_`: just below the weakest level."""

    margin_db = 1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _begin(self, X: ArrayLike, y: Any = None) -> tuple[Floats, Ints]:
        """Start a fit. Returns the levels and, if it needs classes, their numbers from 0."""
        check_values(self.get_params(deep=False))
        codes = np.empty(0, np.intp)
        if get_tags(self).target_tags.required:
            rss_dbm, y = validate_data(self, X, y, **LEVELS)
            with quietly():
                check_classification_targets(y)
            self.classes_, codes = np.unique(y, return_inverse=True)
        else:
            rss_dbm = validate_data(self, X, **LEVELS)
        # One level for all columns: a level per column would make silence look like signal.
        weakest_dbm = np.nan_to_num(np.fmin.reduce(rss_dbm, axis=None))
        self.unheard_dbm_ = float(weakest_dbm) - self.margin_db
        return rss_dbm, codes

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **LEVELS)

    def _target(self, X_target: ArrayLike | None) -> Floats | None:
        return None if X_target is None else self._checked(X_target)

    def _filled(self, rss_dbm: Floats) -> Floats:
        return np.where(np.isnan(rss_dbm), self.unheard_dbm_, rss_dbm)


class Supervised(Estimator):
    """Needs the point of each scan."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class Classifier(ClassifierMixin, Estimator):
    """Answers with the likeliest point."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The (n_scans, n_classes) probability of each point."""
        rss_dbm = self._checked(X)
        if len(self.classes_) == 1:
            return np.ones((len(rss_dbm), 1))
        scores = self._scores(rss_dbm).astype(float)
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The winning point of each scan."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _scores(self, rss_dbm: Floats) -> Floats:
        """Proportional to the probabilities."""
        raise NotImplementedError


class Baseline(Classifier):
    """A classifier of plain levels, or of any other features."""

    def fit(self, X: ArrayLike, y: ArrayLike, transfer_weight: ArrayLike | None = None) -> Self:
        """Learn from scans and their points. `transfer_weight` is each scan's say, near 1."""
        rss_dbm, codes = self._begin(X, y)
        weights = np.ones(len(codes)) if transfer_weight is None else np.asarray(transfer_weight)
        if len(self.classes_) > 1:
            with quietly():
                self._fit(self._filled(rss_dbm), codes, weights)
        return self

    def _scores(self, rss_dbm: Floats) -> Floats:
        return self._votes(self._filled(rss_dbm))

    def _fit(self, levels: Floats, codes: Ints, weights: Floats) -> None:
        raise NotImplementedError

    def _votes(self, levels: Floats) -> Floats:
        raise NotImplementedError

    def _tally(self, codes: Ints, weights: Floats | float = 1) -> Floats:
        """Add up (n_scans, n_voters) votes for classes."""
        votes = np.zeros((len(codes), len(self.classes_)))
        np.add.at(votes, (np.arange(len(codes))[:, None], codes), weights)
        return votes


class FillUnheard(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Replace NaN by one level, for estimators that cannot take it.

    Parameters
    ----------
    margin_db : how far that level lies below the weakest one seen in `fit`.
    """

    def __init__(self, *, margin_db: float = 1.0) -> None:
        self.margin_db = margin_db

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._begin(X)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return self._filled(self._checked(X))
