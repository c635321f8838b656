"""The classifiers that the papers compare with, fit for a thousand classes of a few scans each."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from wayfix.core.arrays import Floats, Ints, first_rows, split_rows
from wayfix.methods.base import Baseline, class_means
from wayfix.methods.duels import duels_won
from wayfix.methods.projections import UnitSpread
from wayfix.methods.weights import LEAST_DISTANCE

VOTES_PER_E_FOLD = 2.0  # A point that wins this many fewer duels is e times less likely.
MARGIN_PER_E_FOLD = 0.2  # The same for one against all, in margins.


class Knn(Baseline):
    """The nearest survey scans vote for their points.

    Parameters
    ----------
    k : how many.
    p : the order of the norm.
    """

    def __init__(self, *, k: int = 5, p: float = 2.0) -> None:
        self.k = k
        self.p = p

    def _fit(self, levels: Floats, codes: Ints, weights: Floats) -> None:
        self.index_ = NearestNeighbors(
            n_neighbors=min(self.k, len(levels)), p=self.p, algorithm="brute"
        ).fit(levels.astype(np.float32))
        self.codes_, self.weights_ = codes, weights

    def _votes(self, levels: Floats) -> Floats:
        distances, nearest = self.index_.kneighbors(levels.astype(np.float32))
        return self._tally(self.codes_[nearest], self.weights_[nearest] * self._say(distances))

    def _say(self, distances: Floats) -> Floats:
        return np.ones_like(distances)


class Radar(Knn):
    """The `k` nearest mean fingerprints vote, each by the inverse of its distance."""

    def __init__(self, *, k: int = 3, p: float = 2.0) -> None:
        super().__init__(k=k, p=p)

    def _fit(self, levels: Floats, codes: Ints, weights: Floats) -> None:
        means = class_means(levels, codes)
        super()._fit(means, np.arange(len(means)), class_means(weights, codes))

    def _say(self, distances: Floats) -> Floats:
        return 1 / np.maximum(distances.astype(float), LEAST_DISTANCE)


class Scaled(Baseline):
    """Works on features of `UnitSpread`, so that its settings suit any unit."""

    def _fit(self, levels: Floats, codes: Ints, weights: Floats) -> None:
        self.scaler_ = UnitSpread()
        self._fit_scaled(self.scaler_.fit_transform(levels), codes, weights)

    def _fit_scaled(self, features: Floats, codes: Ints, weights: Floats) -> None:
        # Single precision halves the time, which a thousand classes make long.
        self.model_ = self._model(len(features)).fit(features.astype(np.float32), codes, weights)

    def _votes(self, levels: Floats) -> Floats:
        return self.model_.predict_proba(self.scaler_.transform(levels))

    def _model(self, n_scans: int) -> Any:
        raise NotImplementedError


class Logistic(Scaled):
    """Multinomial logistic regression. A smaller `c` is a stronger penalty."""

    def __init__(self, *, c: float = 0.1) -> None:
        self.c = c

    def _model(self, n_scans: int) -> Any:
        return LogisticRegression(C=self.c, max_iter=40)


class Mlp(Scaled):
    """A network with one layer of `n_hidden` units, trained for at most `epochs` passes."""

    def __init__(self, *, n_hidden: int = 100, epochs: int = 40, random_state: Any = None) -> None:
        self.n_hidden = n_hidden
        self.epochs = epochs
        self.random_state = random_state

    def _model(self, n_scans: int) -> Any:
        return MLPClassifier(
            (self.n_hidden,),
            alpha=0.1,
            batch_size=min(n_scans // 8 + 1, 200),  # A small survey needs its steps too.
            learning_rate_init=0.003,
            max_iter=self.epochs,
            random_state=self.random_state,
        )


class Svm(Scaled):
    """Support vector machines. Probabilities are a softmax of the duels won, or of the margins.

    Parameters
    ----------
    kernel : "linear", "poly" (cubic), "sigmoid" or "rbf".
    scheme : "ovo" for one against one, "ovr" for one against all.
    c : the cost of a scan on the wrong side.
    """

    def __init__(self, *, kernel: str = "rbf", scheme: str = "ovo", c: float = 1.0) -> None:
        self.kernel = kernel
        self.scheme = scheme
        self.c = c

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Earlier model files say "scale", and store the number that it came to beside that."""
        for machine in state.get("machines_", ()):
            if machine.gamma == "scale":
                machine.set_params(gamma=vars(machine)["_gamma"])
        super().__setstate__(state)

    def _fit_scaled(self, features: Floats, codes: Ints, weights: Floats) -> None:
        # What scikit-learn documents as "scale", but as a number, which the duels need.
        features = np.ascontiguousarray(features, float)
        gamma = 1 / (float(features.var()) * features.shape[1] or 1)
        blank = SVC(
            kernel=self.kernel, C=self.c, gamma=gamma, decision_function_shape="ovo", random_state=0
        )
        self.has_duels_ = self.scheme == "ovo" and len(self.classes_) > 2
        problems = [codes] if self.has_duels_ else (codes == code for code in np.unique(codes))
        self.machines_ = [clone(blank).fit(features, y, weights) for y in problems]

    def _votes(self, levels: Floats) -> Floats:
        features = self.scaler_.transform(levels)
        if self.has_duels_:
            return softmax(duels_won(self.machines_[0], features) / VOTES_PER_E_FOLD, axis=1)
        margins = np.column_stack([m.decision_function(features) for m in self.machines_])
        return softmax(margins / MARGIN_PER_E_FOLD, axis=1)


class Gmm(Scaled):
    """A mixture of Gaussians with diagonal covariance for each point, and Bayes' rule.

    Parameters
    ----------
    n_gaussians : per point, if it has that many distinct scans.
    """

    # In units of the features' mean variance. A level that never varied in the survey still will.
    added_variance = 0.5

    def __init__(self, *, n_gaussians: int = 2, random_state: Any = None) -> None:
        self.n_gaussians = n_gaussians
        self.random_state = random_state

    def _fit_scaled(self, features: Floats, codes: Ints, weights: Floats) -> None:
        mixtures = [self._mixture(features[rows].astype(float)) for rows in split_rows(codes)]
        shares, self.means_, self.variances_ = map(np.concatenate, zip(*mixtures, strict=True))
        self.owners_ = np.repeat(np.arange(len(mixtures)), [len(m[0]) for m in mixtures])
        self.priors_ = shares * class_means(weights, codes)[self.owners_]

    def _mixture(self, features: Floats) -> tuple[Floats, Floats, Floats]:
        count = min(self.n_gaussians, len({scan.tobytes() for scan in features}))
        if count == 1:
            variances = features.var(axis=0, keepdims=True) + self.added_variance
            return np.ones(1), features.mean(axis=0, keepdims=True), variances
        mixture = GaussianMixture(
            count,
            covariance_type="diag",
            reg_covar=self.added_variance,
            init_params="k-means++",
            random_state=self.random_state,
        ).fit(features)
        return mixture.weights_, mixture.means_, mixture.covariances_

    def _votes(self, levels: Floats) -> Floats:
        features, precisions = self.scaler_.transform(levels), 1 / self.variances_
        logs = features @ (self.means_ * precisions).T - features**2 @ precisions.T / 2
        logs += (np.log(precisions) - self.means_**2 * precisions).sum(axis=1) / 2
        posteriors = softmax(logs + np.log(self.priors_), axis=1)
        return np.add.reduceat(posteriors, first_rows(self.owners_), axis=1)


class Horus(Gmm):
    """Naive Bayes: one Gaussian per point and access point, and equal priors."""

    n_gaussians = 1

    def __init__(self) -> None:
        """It has no settings."""
