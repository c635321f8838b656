"""The systems that learn from unlabelled target scans too.

`X_target` has the columns of `X`. An access point that one side lacks is NaN all through it.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import make_pipeline, make_union

from wayfix.core.arrays import Floats, Ints
from wayfix.methods.base import FillUnheard
from wayfix.methods.projections import (
    FisherDiscriminant,
    TransferComponents,
    UnitSpread,
    VariancePca,
)
from wayfix.methods.refining import RefinedSource
from wayfix.methods.selection import CorrelationPruner, MeanSignalSelector
from wayfix.methods.system import System
from wayfix.methods.weights import TransferWeights


class Transfer(System):
    """Starts from the access points that source and target both hear."""

    min_signal_db, min_misses = 0.0, 0

    def fit(self, X: ArrayLike, y: ArrayLike, X_target: ArrayLike | None = None) -> Self:
        """Learn from source scans, their points and, if given, unlabelled target scans."""
        source, codes = self._begin(X, y)
        target = self._target(X_target)
        selector = MeanSignalSelector(min_signal_db=self.min_signal_db, min_misses=self.min_misses)
        self.steps_ = [selector.fit(source, X_target=target)]
        self._fit(self._mapped(source), codes, None if target is None else self._mapped(target))
        return self

    def _fit(self, source: Floats, codes: Ints, target: Floats | None) -> None:
        raise NotImplementedError


class AdaLT(Transfer):
    """Ada-LT IP (Hailu et al., 2024): a refined source, hybrid features and a classifier.

    Parameters
    ----------
    features : after pruning, "pca-fisher", "fisher-pca" or "side-by-side"; or one step alone,
        "pca" or "fisher"; or "levels" for none.
    classifier : the name of a baseline, or any scikit-learn classifier.
    min_signal_db, min_misses, whisker, n_simulated, noise_db, threshold, share, shrinkage : see
        `MeanSignalSelector`, `RefinedSource`, `CorrelationPruner`, `VariancePca` and
        `FisherDiscriminant`.
    """

    def __init__(
        self,
        *,
        features: str = "pca-fisher",
        classifier: Any = "logistic",
        min_signal_db: float = 0.0,
        min_misses: int = 0,
        whisker: float = 1.5,
        n_simulated: int = 20,
        noise_db: float = 3.0,
        threshold: float = 0.98,
        share: float = 0.95,
        shrinkage: float = 0.1,
        random_state: Any = None,
    ) -> None:
        self.features = features
        self.classifier = classifier
        self.min_signal_db = min_signal_db
        self.min_misses = min_misses
        self.whisker = whisker
        self.n_simulated = n_simulated
        self.noise_db = noise_db
        self.threshold = threshold
        self.share = share
        self.shrinkage = shrinkage
        self.random_state = random_state

    def _fit(self, source: Floats, codes: Ints, target: Floats | None) -> None:
        fill = FillUnheard().fit(source)
        refined, codes = RefinedSource(
            n_simulated=self.n_simulated,
            noise_db=self.noise_db,
            whisker=self.whisker,
            random_state=self.random_state,
        ).fit_resample(source, codes)
        hybrid = make_pipeline(CorrelationPruner(threshold=self.threshold), *self._projections())
        self.steps_ += [fill, hybrid]
        self._train(self.classifier, hybrid.fit_transform(fill.transform(refined), codes), codes)

    def _projections(self) -> list[Any]:
        steps = {
            "pca": VariancePca(share=self.share),
            "fisher": FisherDiscriminant(shrinkage=self.shrinkage),
        }
        if self.features == "side-by-side":
            return [make_union(*(make_pipeline(step, UnitSpread()) for step in steps.values()))]
        return [steps[name] for name in self.features.split("-") if name != "levels"]


class HetTL(Transfer):
    """Heterogeneous transfer learning with hybrid feature selection (Gidey et al., 2022).

    Parameters
    ----------
    threshold : that of `CorrelationPruner`. With 1, the common space is by PCA alone.
    share, n_components : those of `VariancePca`, which is fitted on both domains, standardised.
    weighted : whether the classifier is given the transfer weights.
    classifier : the name of a baseline, or any scikit-learn classifier.
    min_signal_db, min_misses, p : those of `MeanSignalSelector` and `TransferWeights`.

    Attributes
    ----------
    weights_ : (n_source,) the transfer weights, scaled to a mean of 1.
    """

    def __init__(
        self,
        *,
        threshold: float = 0.95,
        share: float = 0.95,
        n_components: int | None = None,
        weighted: bool = True,
        classifier: Any = "logistic",
        min_signal_db: float = 0.0,
        min_misses: int = 0,
        p: float = 2.0,
        random_state: Any = None,
    ) -> None:
        self.threshold = threshold
        self.share = share
        self.n_components = n_components
        self.weighted = weighted
        self.classifier = classifier
        self.min_signal_db = min_signal_db
        self.min_misses = min_misses
        self.p = p
        self.random_state = random_state

    def _fit(self, source: Floats, codes: Ints, target: Floats | None) -> None:
        space = make_pipeline(
            FillUnheard(),
            CorrelationPruner(threshold=self.threshold),
            VariancePca(share=self.share, n_components=self.n_components, standardise=True),
        ).fit(source if target is None else np.vstack([source, target]))
        self.steps_.append(space)
        features, self.weights_ = space.transform(source), np.ones(len(source))
        if self.weighted and target is not None and len(source) > 1:
            beta = TransferWeights(p=self.p).fit(features, X_target=space.transform(target))
            self.weights_ = beta.weights_ / beta.weights_.mean()
        self._train(self.classifier, features, codes, self.weights_)


class Tca(Transfer):
    """`TransferComponents`, then a classifier given by name or as an estimator."""

    def __init__(
        self,
        *,
        n_components: int | None = 15,
        mu: float = 1.0,
        classifier: Any = "knn",
        min_misses: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.mu = mu
        self.min_misses = min_misses
        self.classifier = classifier
        self.random_state = random_state

    def _fit(self, source: Floats, codes: Ints, target: Floats | None) -> None:
        components = TransferComponents(
            n_components=self.n_components, mu=self.mu, random_state=self.random_state
        ).fit(source, X_target=target)
        self.steps_.append(components)
        self._train(self.classifier, components.transform(source), codes)
