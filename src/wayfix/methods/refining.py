"""The refined source domain of Hailu et al. (2024), Algorithm 1.

These change the survey and leave later scans alone, so they offer `fit_resample`, not `transform`.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_random_state

from wayfix.core.arrays import Floats, Ints, split_rows
from wayfix.methods.base import Supervised

MAX_SIMULATED = 4000  # Fitting costs scans times points, and a dense survey gains least from more.


def _heard_quartiles(rss_dbm: Floats) -> Floats:
    """As `np.nanquantile` by column, which is a hundred times slower and warns about silence."""
    ordered = np.sort(rss_dbm, axis=0)  # NaN goes last.
    ranks = np.outer([0.25, 0.5, 0.75], np.maximum((~np.isnan(rss_dbm)).sum(axis=0) - 1, 0))
    below, above = (
        np.take_along_axis(ordered, rounded(ranks).astype(int), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    return below + (above - below) * (ranks % 1)


class OutlierScreen(Supervised):
    """Replace readings outside the box plot's whiskers by the median, per point and access point.

    Parameters
    ----------
    whisker : their length in interquartile ranges.

    Attributes
    ----------
    low_dbm_, median_dbm_, high_dbm_ : (n_points, n_aps), over the readings that were heard.
    """

    def __init__(self, *, whisker: float = 1.5) -> None:
        self.whisker = whisker

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[Any]]:
        """The screened scans, and their points."""
        rss_dbm, codes = self._begin(X, y)
        first, self.median_dbm_, third = np.stack(
            [_heard_quartiles(rss_dbm[rows]) for rows in split_rows(codes)], 1, dtype=rss_dbm.dtype
        )
        reach_db = self.whisker * (third - first)
        self.low_dbm_, self.high_dbm_ = first - reach_db, third + reach_db
        outside = (rss_dbm < self.low_dbm_[codes]) | (rss_dbm > self.high_dbm_[codes])
        return np.where(outside, self.median_dbm_[codes], rss_dbm), self.classes_[codes]


class RefinedSource(Supervised):
    """The screened survey, each point's mean fingerprint, and scans simulated around it.

    Parameters
    ----------
    n_simulated : simulated scans per point, but at most 4,000 in all. Each hears an access point
        as often as the point's scans did, at a normal level with their mean and spread.
    noise_db : added to that spread, since scans of one visit differ less than visits do.
    whisker : see `OutlierScreen`.

    Attributes
    ----------
    heard_share_, mean_dbm_, spread_db_ : (n_points, n_aps), after screening.
    """

    def __init__(
        self,
        *,
        n_simulated: int = 20,
        noise_db: float = 3.0,
        whisker: float = 1.5,
        random_state: Any = None,
    ) -> None:
        self.n_simulated = n_simulated
        self.noise_db = noise_db
        self.whisker = whisker
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._screen(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[Any]]:
        """The survey, then the means, then the simulated scans; and the point of each."""
        screened, codes = self._screen(X, y)
        rng, shape = check_random_state(self.random_state), self.mean_dbm_.shape
        n_simulated = min(self.n_simulated, MAX_SIMULATED // shape[0])
        means = np.where(self.heard_share_ >= 0.5, self.mean_dbm_, np.nan)
        simulated = [
            np.where(
                rng.random_sample(shape) < self.heard_share_,
                rng.normal(self.mean_dbm_, np.hypot(self.spread_db_, self.noise_db)),
                np.nan,
            ).astype(screened.dtype)
            for _ in range(n_simulated)
        ]
        derived = np.tile(np.arange(len(means)), 1 + n_simulated)
        return (
            np.vstack([screened, means, *simulated], dtype=screened.dtype),
            self.classes_[np.concatenate([codes, derived])],
        )

    def _screen(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        screened, codes = OutlierScreen(whisker=self.whisker).fit_resample(*self._begin(X, y))
        self.heard_share_, self.mean_dbm_, self.spread_db_ = np.stack(
            [_moments(screened[rows]) for rows in split_rows(codes)], axis=1
        )
        return screened, codes


def _moments(rss_dbm: Floats) -> Floats:
    n_heard = (~np.isnan(rss_dbm)).sum(axis=0)
    mean_dbm = np.nansum(rss_dbm, axis=0) / np.maximum(n_heard, 1)
    variance = np.nansum((rss_dbm - mean_dbm) ** 2, axis=0) / np.maximum(n_heard - 1, 1)
    return np.array([n_heard / len(rss_dbm), mean_dbm, np.sqrt(variance)])
