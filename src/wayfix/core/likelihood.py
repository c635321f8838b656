"""How well a scan fits each place of a signal map."""

import numpy as np

from wayfix.core.arrays import Bools, Floats
from wayfix.core.decoding import softmax
from wayfix.core.readings import Readings
from wayfix.core.signal_map import FAINT_DBM, PRIOR_VISITS, SignalMap

LEVEL_SD_DB = 5.0
OFFSET_SD_DB = 5.0  # Between one phone and another.
PRESENCE_WEIGHT = 0.6  # Phones differ more in what they hear than in the levels they read.
TEMPERATURE = 0.7  # Times the root of the readings' count: they are far from independent.


class Likelihood:
    """Each access point is heard by chance, at a normal level; the phone adds an unknown offset.

    Access points that are not `trusted` count neither when heard nor when missing.
    """

    def __init__(self, signals: SignalMap, trusted: Bools | None = None) -> None:
        self.signals = signals.astype(np.float16)  # Only kept to be saved.
        share, level_db = signals.heard_share, signals.level_dbm - FAINT_DBM
        # A level that was seldom heard is less sure.
        precision = 1 / (LEVEL_SD_DB**2 * (1 + 0.1 / (signals.heard + PRIOR_VISITS)))
        log_missing = PRESENCE_WEIGHT * np.log1p(-share)
        log_heard = (
            PRESENCE_WEIGHT * np.log(share) + (np.log(precision) - precision * level_db**2) / 2
        )
        tables = np.stack([log_heard - log_missing, precision * level_db, precision, log_missing])
        if trusted is not None:
            tables *= trusted[:, None]
        self._tables = tuple(tables[:3].copy())  # A view would keep the fourth in memory.
        self._log_silence = tables[3].sum(axis=0)

    def log_likelihoods(self, readings: Readings) -> Floats:
        """(n_scans, n_places), tempered so that their softmax is a fair probability."""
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
        counts = np.maximum(np.bincount(readings.scan, minlength=len(logs)), 1)
        logs /= TEMPERATURE * np.sqrt(counts, dtype=np.float32)[:, None]
        return logs

    def probabilities(self, readings: Readings) -> Floats:
        return softmax(self.log_likelihoods(readings))
