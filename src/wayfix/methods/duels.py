"""The votes of a one-against-one SVM.

scikit-learn goes through the pairs of classes one by one, and there may be half a million.
"""

from itertools import pairwise

import numpy as np
from sklearn import config_context
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from wayfix.core.arrays import Floats, Ints, blocks, offsets_of

BLOCK_SCANS = 256
BLOCK_CELLS = 2**22  # 32 MiB of margins at a time.


def duels_won(machine: SVC, features: Floats) -> Ints:
    """For each scan and each of three or more classes, how many of the others it beats.

    The machine's `gamma` must be a number.
    """
    scans = (features[rows] for rows in blocks(len(features), BLOCK_SCANS))
    return np.vstack([_wins(machine, _kernel(machine, some)).T for some in scans])


def _wins(machine: SVC, kernel: Floats) -> Ints:
    """(n_classes, n_scans). With scans last, every step runs along adjacent memory.

    A duel's margin is a sum over both classes' vectors. A vector's coefficient against another
    class is in that class's row or, if it is a later class, in the row before.
    """
    n_classes, n_scans = len(machine.classes_), kernel.shape[1]
    spans = [slice(*ends) for ends in pairwise(offsets_of(machine.n_support_).tolist())]
    classes = [(machine.dual_coef_[:, span], kernel[span]) for span in spans]
    ends = pairwise(offsets_of(np.arange(n_classes)[::-1]).tolist())
    negated = -machine.intercept_[:, None]
    thresholds = [negated[start:stop] for start, stop in ends]  # Of duels with the later classes.
    # Each starts out as the winner over all earlier ones.
    wins = np.arange(n_classes, dtype=np.int32)[:, None].repeat(n_scans, axis=1)
    size = min(max(BLOCK_CELLS // wins.size, 1), n_classes)
    room = np.empty((n_classes, size, n_scans))
    for firsts in blocks(n_classes - 1, size):
        start = firsts.start
        halves = room[start:, : firsts.stop - start]  # What the later class adds to each margin.
        for later, (coefficients, likeness) in enumerate(classes[start + 1 :], 1):
            np.matmul(coefficients[firsts][:later], likeness, out=halves[later, :later])
        beats = np.zeros((firsts.stop - start, n_classes - start, n_scans), bool)
        for row, (coefficients, likeness) in enumerate(classes[firsts]):
            margins = coefficients[start + row :] @ likeness
            margins += halves[row + 1 :, row]
            np.greater(margins, thresholds[start + row], out=beats[row, row + 1 :])
        wins[firsts] += beats.sum(axis=1, dtype=np.int32)
        wins[start:] -= beats.sum(axis=0, dtype=np.int32)
    return wins


def _kernel(machine: SVC, features: Floats) -> Floats:
    """(n_support_vectors, n_scans)."""
    settings = {"gamma": machine.gamma, "degree": machine.degree, "coef0": machine.coef0}
    vectors = machine.support_vectors_
    with config_context(assume_finite=True):  # Checking the vectors would outlast one scan.
        return pairwise_kernels(vectors, features, machine.kernel, filter_params=True, **settings)
