"""The two nearest-neighbour baselines."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from wayfix.core.arrays import Arrays, Floats
from wayfix.core.locator import Training
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Readings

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
        distances = self._distances(readings)
        k = min(self.k, distances.shape[1])
        nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
        rows = np.arange(len(distances))[:, None]
        weights = 1 / np.maximum(distances[rows, nearest], 1e-6)
        votes = np.zeros((len(distances), self.arrays["shape"][2]), np.float32)
        np.add.at(
            votes,
            (rows, self.arrays["place"][nearest]),
            weights / weights.sum(axis=1, keepdims=True),
        )
        return votes

    def to_arrays(self) -> Arrays:
        return self.arrays

    def with_arrays(self, arrays: Arrays) -> Self:
        return replace(self, arrays=arrays)

    @cached_property
    def _survey(self) -> Floats:
        """The survey's features as (n_aps, n_scans)."""
        n_scans, n_aps, _ = self.arrays["shape"]
        scan, ap, rss_dbm = (self.arrays[name] for name in ("scan", "ap", "rss_dbm"))
        return Readings((n_aps, n_scans), ap, scan, rss_dbm).dense(self._features(rss_dbm))

    @cached_property
    def _unheard_dbm(self) -> float:
        return float(self.arrays["rss_dbm"].min()) - 1

    @cached_property
    def _norms(self) -> Floats:
        norms: Floats = np.einsum("ij,ij->j", self._survey, self._survey)
        return norms

    def _features(self, rss_dbm: Floats) -> Floats:
        return rss_dbm - self._unheard_dbm

    def _distances(self, readings: Readings) -> Floats:
        scans = readings.dense(self._features(readings.rss_dbm))
        squares: Floats = (-2 * scans) @ self._survey
        squares += self._norms
        squares += np.vecdot(scans, scans)[:, None]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


class PowedKnn(PlainKnn):
    """Sørensen distance on ((dBm + 101) / 101) ** e (Torres-Sospedra et al., 2015)."""

    @cached_property
    def _norms(self) -> Floats:
        norms: Floats = self._survey.sum(axis=0)
        return norms

    def _features(self, rss_dbm: Floats) -> Floats:
        powed: Floats = np.maximum(1 - rss_dbm / POWED_FLOOR_DBM, 0) ** math.e
        return powed

    def _distances(self, readings: Readings) -> Floats:
        # sum |a - b| = sum (a + b) - 2 sum min(a, b), and only heard access points add to the last.
        scans = readings.dense(self._features(readings.rss_dbm))
        shared = np.array(
            [np.minimum(self._survey[scan > 0], scan[scan > 0, None]).sum(axis=0) for scan in scans]
        )
        distances: Floats = 1 - 2 * shared / (
            scans.sum(axis=1, keepdims=True) + self._norms + 1e-12
        )
        return distances
