"""The votes of a one-against-one SVM.

scikit-learn goes through the pairs of classes one by one, and there may be half a million.
"""

from itertools import pairwise

import numpy as np
from sklearn import config_context
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from wayfix.core.arrays import Floats, Ints, blocks, offsets_of

BLOCK_CELLS = 2**23  # 64 MiB of margins at a time.


def duels_won(machine: SVC, features: Floats) -> Ints:
    """For each scan and each of three or more classes, how many of the others it beats."""
    n_classes, size = len(machine.classes_), max(BLOCK_CELLS // len(machine.classes_) ** 2, 1)
    spans = list(pairwise(offsets_of(machine.n_support_).tolist()))
    # Cell (i, j) is the duel of class i with class j + 1. The first wins above the threshold.
    thresholds = np.full((n_classes - 1, n_classes - 1), np.inf)
    thresholds[~np.tri(n_classes - 1, k=-1, dtype=bool)] = -machine.intercept_
    # What each class's own vectors add to its margin against each of the others.
    halves, wins = np.empty((min(size, len(features)), n_classes, n_classes - 1)), []
    for rows in blocks(len(features)):
        kernel = _kernel(machine, features[rows])
        for few in (kernel[some] for some in blocks(len(kernel), size)):
            for own, (start, stop) in enumerate(spans):
                coefficients = machine.dual_coef_[:, start:stop].T
                np.matmul(few[:, start:stop], coefficients, out=halves[: len(few), own])
            for half in halves[: len(few)]:
                beats = half[:-1] + half[1:].T > thresholds
                won, lost = beats.sum(axis=1, dtype=np.int32), beats.sum(axis=0, dtype=np.int32)
                wins.append(np.append(won, 0) - np.append(0, lost))
    return np.array(wins) + np.arange(n_classes)  # Each beats the earlier ones it did not lose to.


def _kernel(machine: SVC, features: Floats) -> Floats:
    """(n_scans, n_support_vectors). Only `_gamma` holds the number that "scale" came to."""
    settings = {"gamma": machine._gamma, "degree": machine.degree, "coef0": machine.coef0}
    vectors = machine.support_vectors_
    with config_context(assume_finite=True):  # Checking the vectors would outlast one scan.
        return pairwise_kernels(features, vectors, machine.kernel, filter_params=True, **settings)
