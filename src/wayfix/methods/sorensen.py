"""An exact search by Sørensen distance, sum |a - b| / sum (a + b), for features of 0 or more.

No matrix product gives this distance, so it pays to rule out most of the survey unseen.
"""

import numpy as np

from wayfix.core.arrays import Floats, Ints

BUNDLE_SCANS = 16
SPARE_BUNDLES = 4  # The likeliest few tell how near a scan must be to count.
ROUNDING = 1e-5  # More than float32 can put a distance off by.


class SorensenIndex:
    """Keeps scans of neighbouring places in bundles, with the largest features in each."""

    def __init__(self, survey: Floats, places: Ints) -> None:
        """`survey` is (n_aps, n_scans)."""
        totals, n_bundles = survey.sum(axis=0), -(-len(places) // BUNDLE_SCANS)
        self._rows = np.resize(np.lexsort((totals, places)), (n_bundles, BUNDLE_SCANS))
        self._features, self._totals = survey.take(self._rows, axis=1), totals[self._rows]
        self._peaks, self._least_totals = self._features.max(axis=2), self._totals.min(axis=1)
        self._totals.flat[len(places) :] = np.nan  # The last bundle's filling sorts last.

    def nearest(self, scan: Floats, k: int) -> tuple[Floats, Ints]:
        """The distances to the `k` nearest survey scans, in any order, and their rows."""
        aps = scan.nonzero()[0]
        features, total = scan[aps, None], scan.sum() + 1e-12

        def among(bundles: Ints) -> tuple[Floats, Ints]:
            # sum |a - b| = sum (a + b) - 2 sum min(a, b), to which only heard access points add.
            shared = np.minimum(self._features[aps[:, None], bundles], features[:, None]).sum(0)
            distances = (1 - 2 * shared / (total + self._totals[bundles])).ravel()
            best = distances.argpartition(k - 1)[:k]
            return distances[best], self._rows[bundles].ravel()[best]

        most_shared = np.minimum(self._peaks[aps], features).sum(axis=0)
        least_distances = 1 - 2 * most_shared / (
            total + np.maximum(self._least_totals, most_shared)
        )
        likeliest = least_distances.argsort()[: k // BUNDLE_SCANS + SPARE_BUNDLES]
        return among((least_distances <= among(likeliest)[0].max() + ROUNDING).nonzero()[0])
