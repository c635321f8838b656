"""The two nearest-neighbour baselines."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from wayfix.core.arrays import Arrays, Floats, Ints
from wayfix.core.locator import Training
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Readings
from wayfix.methods.sorensen import SorensenIndex

POWED_FLOOR_DBM = -101.0


@dataclass(frozen=True, eq=False)
class PlainKnn:
    """Euclidean distance on dBm, with not heard just below the weakest surveyed reading.

    The `k` nearest survey scans vote for their places, each by the inverse of its distance.
    """

    k: int = 9
    arrays: Arrays = field(default_factory=dict, repr=False)
    takes_mean = True
    transfers = False

    def fit(self, training: Training, progress: Progress = silent) -> Self:
        scans = training.scans
        progress(1)
        return self.with_arrays(
            {
                "shape": np.array([len(scans), len(scans.ap_ids), len(training.places)]),
                "scan": scans.scan_index.astype(np.int32),
                "ap": scans.ap_index,
                "rss_dbm": scans.rss_dbm,
                "place": training.place_index,
            }
        )

    def probabilities(self, readings: Readings) -> Floats:
        n_scans, _, n_places = self.arrays["shape"].tolist()
        scans = readings.dense(self._features(readings.rss_dbm))
        distances, nearest = self._nearest(scans, min(self.k, n_scans))
        weights = 1 / np.maximum(distances, 1e-6)
        votes = np.zeros((len(scans), n_places), np.float32)
        np.add.at(
            votes,
            (np.arange(len(scans))[:, None], self.arrays["place"][nearest]),
            weights / weights.sum(axis=1, keepdims=True),
        )
        return votes

    def to_arrays(self) -> Arrays:
        return self.arrays

    def with_arrays(self, arrays: Arrays) -> Self:
        return replace(self, arrays=arrays)

    def _survey(self) -> Floats:
        """The survey's features as (n_aps, n_scans)."""
        n_scans, n_aps, _ = self.arrays["shape"]
        scan, ap, rss_dbm = (self.arrays[name] for name in ("scan", "ap", "rss_dbm"))
        return Readings((n_aps, n_scans), ap, scan, rss_dbm).dense(self._features(rss_dbm))

    @cached_property
    def _unheard_dbm(self) -> float:
        return float(self.arrays["rss_dbm"].min()) - 1

    @cached_property
    def _survey_and_norms(self) -> tuple[Floats, Floats]:
        return (survey := self._survey()), np.einsum("ij,ij->j", survey, survey)

    def _features(self, rss_dbm: Floats) -> Floats:
        return rss_dbm - self._unheard_dbm

    def _nearest(self, scans: Floats, k: int) -> tuple[Floats, Ints]:
        """The (n_scans, k) distances to the nearest survey scans, and their rows."""
        survey, norms = self._survey_and_norms
        squares: Floats = (-2 * scans) @ survey
        squares += norms
        squares += np.vecdot(scans, scans)[:, None]
        nearest = np.argpartition(squares, k - 1, axis=1)[:, :k]
        return np.sqrt(np.take_along_axis(squares, nearest, axis=1).clip(0)), nearest


class PowedKnn(PlainKnn):
    """Sørensen distance on ((dBm + 101) / 101) ** e (Torres-Sospedra et al., 2015)."""

    @cached_property
    def _index(self) -> SorensenIndex:
        return SorensenIndex(self._survey(), self.arrays["place"])

    def _features(self, rss_dbm: Floats) -> Floats:
        powed: Floats = np.maximum(1 - rss_dbm / POWED_FLOOR_DBM, 0) ** math.e
        return powed

    def _nearest(self, scans: Floats, k: int) -> tuple[Floats, Ints]:
        distances, nearest = np.empty((len(scans), k)), np.empty((len(scans), k), np.intp)
        for row, scan in enumerate(scans):
            distances[row], nearest[row] = self._index.nearest(scan, k)
        return distances, nearest
