"""What a scan at each place is expected to hear."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from wayfix.core.arrays import Floats
from wayfix.core.locator import Training

FAINT_DBM = -90.0  # The level to expect of an access point where it is hardly ever heard.
PRIOR_VISITS = 0.02  # How much that expectation counts against what was heard.
BANDWIDTH = 1 / 3  # Places share their readings over this part of the way to the sixth nearest.


@dataclass(frozen=True, eq=False)
class SignalMap:
    """Readings averaged per place, and smoothed over its neighbours.

    Attributes
    ----------
    support : (n_places,) how much was surveyed there; one scan counts 1, any number at most 2.
    heard : (n_aps, n_places) the part of that support in which the access point was heard.
    level_dbm : (n_aps, n_places) its mean level when it was.
    """

    support: Floats
    heard: Floats
    level_dbm: Floats

    @classmethod
    def of(cls, training: Training, smoothing: float = 1.0) -> SignalMap:
        scans, places = training.scans, training.places
        counts = np.bincount(training.place_index, minlength=len(places))
        kernel = places.closeness(smoothing * BANDWIDTH)
        kernel *= (kernel > 1e-6) * 2 / (counts[:, None] + 1)  # Scans at one place are near copies.

        heard, excess_db = (
            training.sums_by_place(values) @ kernel for values in (None, scans.rss_dbm - FAINT_DBM)
        )
        audible = heard > 1e-4  # Exact zeros keep the model file small.
        level_dbm = FAINT_DBM + audible * excess_db / (heard + PRIOR_VISITS)
        # Rounded as the model file stores it.
        return (
            cls(counts @ kernel, heard * audible, level_dbm).astype(np.float16).astype(np.float32)
        )

    def astype(self, dtype: DTypeLike) -> SignalMap:
        return SignalMap(*(a.astype(dtype) for a in (self.support, self.heard, self.level_dbm)))

    @property
    def heard_share(self) -> Floats:
        """(n_aps, n_places) the chance that one scan hears the access point; never 0 or 1."""
        share: Floats = (self.heard + 0.05 * PRIOR_VISITS) / (self.support + PRIOR_VISITS)
        return np.minimum(share, 0.95)
