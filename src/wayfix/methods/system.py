"""A whole system: features, then any classifier."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from wayfix import methods
from wayfix.core.arrays import Floats, Ints
from wayfix.methods.base import Classifier, class_means, quietly, seeded
from wayfix.methods.settings import CLASSIFIERS


def baseline(name: str) -> Any:
    """A new classifier, by its name in `CLASSIFIERS`."""
    return getattr(methods, CLASSIFIERS[name])()


def class_probabilities(classifier: Any, features: Floats) -> Floats:
    """By column of `classes_`. One that gives no probabilities is sure of its answer."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(features)
    return (classifier.predict(features)[:, None] == classifier.classes_).astype(float)


class System(Classifier):
    """Passes scans through the transformers in `steps_`, and then to `classifier_`."""

    random_state: Any = None
    steps_: list[Any]

    def _mapped(self, rss_dbm: Floats) -> Floats:
        for step in self.steps_:
            rss_dbm = step.transform(rss_dbm)
        return rss_dbm

    def _train(self, wanted: Any, features: Floats, codes: Ints, weights: Any = None) -> None:
        """Fit a classifier, given by name or as an estimator."""
        blank = baseline(wanted) if isinstance(wanted, str) else wanted
        self.classifier_ = seeded(clone(blank), self.random_state)
        self.vote_weights_: Floats = np.ones(len(self.classes_))
        given = {}
        if weights is not None:
            names = [n for n in ("transfer_weight", "sample_weight") if has_fit_parameter(blank, n)]
            given = dict.fromkeys(names, weights)
            if not given:
                self.vote_weights_ = class_means(weights, codes)
        with quietly():
            self.classifier_.fit(features, codes, **given)

    def _scores(self, rss_dbm: Floats) -> Floats:
        return class_probabilities(self.classifier_, self._mapped(rss_dbm)) * self.vote_weights_
