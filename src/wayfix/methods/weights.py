"""The transfer weights of Gidey et al. (2022)."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise_distances

from wayfix.core.arrays import Floats, blocks
from wayfix.methods.base import Estimator

BLOCK_CELLS = 2**21  # 16 MiB of distances at a time.
LEAST_DISTANCE = 1e-6  # Identical scans would have an infinite weight.


class TransferWeights(Estimator):
    """Weigh each source scan by how near it lies to the target scans.

    Equation 11: beta(i, j) = -ln d(i, j) + ln sum_i d(i, j).

    Parameters
    ----------
    p : the order of the Minkowski distance d.

    Attributes
    ----------
    weights_ : (n_source,) beta averaged over the target scans; all 1 without a target.
    """

    def __init__(self, *, p: float = 2.0) -> None:
        self.p = p

    def fit(self, X: ArrayLike, y: object = None, X_target: ArrayLike | None = None) -> Self:
        self.source_ = self._filled(self._begin(X)[0]).astype(float, copy=False)
        self.weights_ = np.ones(len(self.source_))
        if (target := self._target(X_target)) is not None:
            totals = sum(block.sum(axis=0) for block in self.pair_weights(target))
            self.weights_ = np.asarray(totals) / len(target)
        return self

    def pair_weights(self, X_target: ArrayLike) -> Iterator[Floats]:
        """beta for a few target scans at a time, as (n_few, n_source)."""
        target = self._filled(self._checked(X_target))
        metric = {"metric": "euclidean"} if self.p == 2 else {"metric": "minkowski", "p": self.p}
        for rows in blocks(len(target), max(BLOCK_CELLS // len(self.source_), 1)):
            distances = pairwise_distances(target[rows], self.source_, **metric)
            np.maximum(distances, LEAST_DISTANCE, out=distances)
            yield np.log(distances.sum(axis=1, keepdims=True) / distances)
