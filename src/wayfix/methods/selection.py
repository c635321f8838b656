"""Choosing access points. Both selectors pass NaN through."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import check_is_fitted

from wayfix.core.arrays import Bools, Floats
from wayfix.methods.base import Estimator


class Selector(SelectorMixin, Estimator):
    support_: Bools

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_


class MeanSignalSelector(Selector):
    """Keep the access points whose mean shows real signal in both source and target.

    Hailu et al. (2024), Section 4.3.1. If the two have none in common, the source decides alone.

    Parameters
    ----------
    min_signal_db : by how much the mean over all scans must exceed the level of not heard.
        With 0, being heard once is enough, as in the paper.
    min_misses : an access point that the target lacks is dropped only if this many target scans
        should have heard it, going by their nearest source scans. With 0, as in the paper, a target
        from one corner of the site costs the rest of the site its access points.
    """

    def __init__(self, *, min_signal_db: float = 0.0, min_misses: int = 0) -> None:
        self.min_signal_db = min_signal_db
        self.min_misses = min_misses

    def fit(self, X: ArrayLike, y: object = None, X_target: ArrayLike | None = None) -> Self:
        source, target = self._begin(X)[0], self._target(X_target)
        self.signal_db_ = self._signal_db(source)
        in_source = self.signal_db_ > self.min_signal_db
        in_both = in_source & (target is None or self._signal_db(target) > self.min_signal_db)
        if target is not None and self.min_misses and in_both.any():
            nearest = pairwise_distances_argmin(
                self._filled(target[:, in_both]), self._filled(source[:, in_both])
            )
            in_both |= in_source & ((~np.isnan(source))[nearest].sum(axis=0) < self.min_misses)
        self.support_ = next(k for k in (in_both, in_source, ~in_source) if k.any())
        return self

    def _signal_db(self, rss_dbm: Floats) -> Floats:
        return np.fmax(rss_dbm - self.unheard_dbm_, 0).mean(axis=0, dtype=float)


class CorrelationPruner(Selector):
    """Drop each access point that correlates with one of larger variance that is kept.

    Gidey et al. (2022), Equations 4 and 5. Constant columns are dropped too.

    Parameters
    ----------
    threshold : the largest Pearson correlation, of either sign, between two that are kept.

    Attributes
    ----------
    correlation_ : (n_aps, n_aps); 0 for a constant column.
    """

    def __init__(self, *, threshold: float = 0.9) -> None:
        self.threshold = threshold

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        levels = self._filled(self._begin(X)[0])
        varies = np.ptp(levels, axis=0) > 0
        covariance = np.atleast_2d(np.cov(levels, rowvar=False, bias=True))
        spread = np.where(varies, np.sqrt(covariance.diagonal()), np.inf)
        correlation = np.clip(covariance / np.outer(spread, spread), -1, 1)
        self.support_ = np.zeros(len(spread), bool)
        for ap in np.argsort(-covariance.diagonal(), kind="stable")[: max(varies.sum(), 1)]:
            self.support_[ap] = (np.abs(correlation[ap, self.support_]) <= self.threshold).all()
        self.correlation_ = correlation.astype(np.float32)
        return self
