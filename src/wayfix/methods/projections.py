"""Linear maps of levels to fewer features."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.covariance import shrunk_covariance
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from wayfix.core.arrays import Floats
from wayfix.methods.base import Estimator, Supervised, class_means

NEGLIGIBLE = 1e-10  # An eigenvalue this far below the largest is rounding error.
SINGULAR_SHRINKAGE = 0.1


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Subtracts `mean_` and multiplies by the (n_components, n_aps) `components_`."""

    mean_: Floats
    components_: Floats

    def transform(self, X: ArrayLike) -> Floats:
        return (self._filled(self._checked(X)) - self.mean_) @ self.components_.T

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_


def _leading(numerator: Floats, denominator: Floats, most: int | None) -> tuple[Floats, Floats]:
    """Solve A w = lambda B w. Returns the largest lambdas, and their w as rows with w'Bw = 1."""
    values, vectors = eigh(numerator, denominator)
    rank = max(np.count_nonzero(values > NEGLIGIBLE * values[-1]), 1)
    return values[::-1][:rank][:most], np.ascontiguousarray(vectors.T[::-1][:rank][:most])


class UnitSpread(TransformerMixin, Estimator):
    """Centre the features and divide them all by one spread, so that their variances average 1.

    Standardising each would amplify the access points that are rarely heard.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        levels = self._filled(self._begin(X)[0])
        variances = levels.var(axis=0)[np.ptp(levels, axis=0) > 0]  # Dead columns have no say.
        self.mean_ = levels.mean(axis=0)
        self.scale_ = float(variances.mean() ** 0.5) if len(variances) else 1.0
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return (self._filled(self._checked(X)) - self.mean_) / self.scale_


class VariancePca(Projection):
    """The fewest principal components whose eigenvalues pass a share of their sum.

    Parameters
    ----------
    share : that share.
    n_components : a number to keep instead.
    standardise : whether to give each access point unit variance first.

    Attributes
    ----------
    eigenvalues_, shares_ : the variance of every component, kept or not, and its share.
    """

    def __init__(
        self, *, share: float = 0.85, n_components: int | None = None, standardise: bool = False
    ) -> None:
        self.share = share
        self.n_components = n_components
        self.standardise = standardise

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        levels = self._filled(self._begin(X)[0]).astype(float, copy=False)
        varies = np.ptp(levels, axis=0).any()
        scaler = StandardScaler(with_std=self.standardise, copy=False).fit(levels)
        self.mean_, axes = scaler.mean_, np.eye(1, levels.shape[1])
        self.eigenvalues_, self.shares_ = np.zeros(1), np.ones(1)
        if varies:
            solver = "covariance_eigh" if len(levels) > levels.shape[1] else "full"
            pca = PCA(svd_solver=solver).fit(scaler.transform(levels))
            self.eigenvalues_, self.shares_ = pca.explained_variance_, pca.explained_variance_ratio_
            axes = pca.components_
        kept = axes[: self.n_components or self.count_for(self.share)]
        self.components_ = kept / (scaler.scale_ if self.standardise else 1)
        return self

    def count_for(self, share: float) -> int:
        """How many components it takes to pass a share of the variance."""
        return int(np.count_nonzero(self.shares_.cumsum() <= min(share, 1 - NEGLIGIBLE))) + 1


class FisherDiscriminant(Projection, Supervised):
    """The directions w that solve S_B w = lambda S_W w (Hailu et al., 2024, Section 3.1).

    They are scaled so that the scans of one point have unit variance along each.

    Parameters
    ----------
    n_components : at most this many; by default all, which is one fewer than the points.
    shrinkage : how far S_W is moved towards a multiple of the identity. At least 0.1 is used
        when it is singular.

    Attributes
    ----------
    eigenvalues_ : the ratio of between-class to within-class scatter along each direction.
    shrinkage_ : the shrinkage used.
    """

    def __init__(self, *, n_components: int | None = None, shrinkage: float = 0.0) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rss_dbm, codes = self._begin(X, y)
        levels = self._filled(rss_dbm)
        self.mean_, means = levels.mean(axis=0, dtype=float), class_means(levels, codes)
        offsets, residuals = means - self.mean_, levels - means[codes]
        between = (offsets.T * np.bincount(codes)) @ offsets / len(levels)
        within = residuals.T @ residuals / len(levels)
        spectrum = np.linalg.eigvalsh(within)
        is_singular = spectrum[0] <= NEGLIGIBLE * spectrum[-1]
        self.shrinkage_ = max(self.shrinkage, SINGULAR_SHRINKAGE * is_singular)
        # With one scan per point there is no scatter to shrink.
        within = within if spectrum[-1] > NEGLIGIBLE else np.eye(len(within))
        self.eigenvalues_, self.components_ = _leading(
            between, shrunk_covariance(within, self.shrinkage_), self.n_components
        )
        return self


class TransferComponents(Projection):
    """Transfer component analysis with a linear kernel (Pan et al., 2011).

    Solves K H K w = lambda (K L K + mu I) w, which keeps variance while drawing the means of
    source and target together. Without a target it is whitened PCA.

    Parameters
    ----------
    n_components : at most this many.
    mu : the penalty on w, for a kernel whose diagonal averages 1.
    n_landmarks : the kernel is over at most this many scans, half from each side.
    """

    def __init__(
        self,
        *,
        n_components: int | None = 15,
        mu: float = 1.0,
        n_landmarks: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.mu = mu
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, X_target: ArrayLike | None = None) -> Self:
        rng = check_random_state(self.random_state)
        sides = [
            self._filled(side[np.sort(rng.permutation(len(side))[: self.n_landmarks // 2])])
            for side in (self._begin(X)[0], self._target(X_target))
            if side is not None
        ]
        landmarks = np.vstack(sides, dtype=float)
        self.mean_ = landmarks.mean(axis=0)
        landmarks -= self.mean_  # So H K = K.
        kernel = landmarks @ landmarks.T
        kernel /= kernel.diagonal().mean() or 1
        # L = e e', with e = 1/n over the source and -1/m over the target.
        gap = kernel[: len(sides[0])].mean(axis=0) - kernel[-len(sides[-1]) :].mean(axis=0)
        self.eigenvalues_, vectors = _leading(
            kernel @ kernel, np.outer(gap, gap) + self.mu * np.eye(len(gap)), self.n_components
        )
        axes = vectors @ landmarks
        spread = (axes @ landmarks.T).std(axis=1, keepdims=True)
        self.components_ = axes / np.where(spread > 0, spread, 1)  # W'KHKW is a multiple of I.
        return self
