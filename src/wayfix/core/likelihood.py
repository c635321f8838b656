"""How well a scan fits each place of a signal map."""

from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import Bools, Floats
from wayfix.core.decoding import softmax
from wayfix.core.readings import Readings
from wayfix.core.signal_map import FAINT_DBM, PRIOR_VISITS, SignalMap

LEVEL_SD_DB = 5.0
OFFSET_SD_DB = 5.0  # Between one phone and another.
PRESENCE_WEIGHT = 0.6  # Phones differ more in what they hear than in the levels they read.
UNMAPPED_SHARE = 3e-4  # About the `heard_share` of a place that never heard an access point.


class Temper(NamedTuple):
    """How far a likelihood trusts a scan. The defaults give fair probabilities on their own."""

    temperature: float = 0.7  # Times the root of the readings' count: they are not independent.
    missing_weight: float = PRESENCE_WEIGHT  # For an access point that was due and is not heard.


FAIR = Temper()


class Likelihood:
    """Each access point is heard by chance, at a normal level; the phone adds an unknown offset.

    Access points that are not `trusted` count neither when heard nor when missing.
    """

    def __init__(
        self, signals: SignalMap, trusted: Bools | None = None, temper: Temper = FAIR
    ) -> None:
        self.temper = temper
        self.signals = signals.astype(np.float16)  # Only kept to be saved.
        share, level_db = signals.heard_share, signals.level_dbm - FAINT_DBM
        precision = _precision(signals.heard)
        log_missing = temper.missing_weight * np.log1p(-share)
        log_heard = _log_heard(share, precision, level_db)
        tables = np.stack([log_heard - log_missing, precision * level_db, precision, log_missing])
        if trusted is not None:
            tables *= trusted[:, None]
        self._tables = tuple(tables[:3].copy())  # A view would keep the fourth in memory.
        self._log_silence = tables[3].sum(axis=0)

    def log_likelihoods(self, readings: Readings) -> Floats:
        """(n_scans, n_places), tempered."""
        logs = self._untempered(readings)
        counts = np.maximum(np.bincount(readings.scan, minlength=len(logs)), 1)
        logs /= self.temper.temperature * np.sqrt(counts, dtype=np.float32)[:, None]
        return logs

    def probabilities(self, readings: Readings) -> Floats:
        return softmax(self.log_likelihoods(readings))

    def log_evidence(self, readings: Readings) -> Floats:
        """Each scan's log likelihood at its best place. Column -1 is not on the map."""
        unmapped = readings.keep(readings.ap < 0)
        precision = _precision(np.zeros(1))
        surprises = _log_heard(UNMAPPED_SHARE, precision, unmapped.rss_dbm - FAINT_DBM)
        best: Floats = self._untempered(readings.keep(readings.ap >= 0)).max(axis=1)
        return best + np.bincount(unmapped.scan, surprises, len(best))

    def _untempered(self, readings: Readings) -> Floats:
        constant, linear, precision = self._tables
        level_db = readings.rss_dbm - FAINT_DBM
        powers = np.array([np.ones_like(level_db), level_db, level_db * level_db], np.float32)
        logs: Floats = readings.project(powers[:1], constant)[0]
        linears, precisions = (
            readings.project(powers[:2], linear),
            readings.project(powers, precision),
        )
        # Integrating over the offset adds (sum of w r)^2 / (2 (sum of w + 1 / sd^2)).
        residuals = precisions[1] - linears[0]
        logs += (residuals * residuals / (precisions[0] + OFFSET_SD_DB**-2) - precisions[2]) / 2
        logs += linears[1] + self._log_silence
        return logs


def _precision(heard: Floats) -> Floats:
    """A level that was seldom heard is less sure."""
    variances_db2: Floats = LEVEL_SD_DB**2 * (1 + 0.1 / (heard + PRIOR_VISITS))
    return 1 / variances_db2


def _log_heard(share: Floats | float, precision: Floats, off_db: Floats) -> Floats:
    logs: Floats = PRESENCE_WEIGHT * np.log(share) + (np.log(precision) - precision * off_db**2) / 2
    return logs
