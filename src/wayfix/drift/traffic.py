"""Recent scans, pooled into stays and laid over the signal map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, first_rows, group_ids, split_rows
from wayfix.core.decoding import softmax
from wayfix.core.likelihood import LEVEL_SD_DB, Likelihood
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.core.signal_map import SignalMap
from wayfix.drift.stays import pooled

MAX_CELL_WEIGHT = 4.0  # However long one device stays at one place, it counts as this many scans.
MAX_OFFSET_DB = 15.0  # No phone reads that far off: such a scan is from outside the walls.
CAUTION = 1.5  # Evidence is weighed with more doubt about places than a fix is.
MAPPED_SUPPORT = 0.2
LEAST_RECALL = 0.35  # Of what should be heard there, a scan from inside hears at least this.


@dataclass(frozen=True, eq=False)
class Traffic:
    """One row per stay, and a column for every access point, known ones first.

    `place` is where a person said the stay was, or -1. `floor_dbm` is the weakest level that
    its device hears.
    """

    heard: Floats  # The share of the stay's scans.
    level_dbm: Floats  # 0 where not heard.
    n_scans: Ints
    device: Ints
    time_s: Floats
    floor_dbm: Floats
    place: Ints

    @classmethod
    def of(cls, scans: Scans, stays: Ints, places: Ints) -> Traffic:
        readings = scans.readings_of(np.arange(len(scans)))
        heard, sums_dbm = (
            pooled(readings.dense(1), stays),
            pooled(readings.dense(readings.rss_dbm), stays),
        )
        devices, firsts = group_ids(scans.device), first_rows(stays)
        floors_dbm = [
            np.percentile(scans.rss_dbm[rows], 2) for rows in split_rows(devices[readings.scan])
        ]
        return cls(
            heard,
            sums_dbm / np.maximum(heard, 1e-9),
            np.bincount(stays),
            devices[firsts],
            scans.time_s[firsts],
            np.array(floors_dbm)[devices[firsts]],
            places[firsts],
        )

    @property
    def ever_heard(self) -> Bools:
        heard: Bools = self.heard.sum(axis=0) > 0
        return heard


@dataclass(frozen=True, eq=False)
class Overlay:
    """What the map expects of each stay where it seems to be, as (n_stays, n_known_aps) arrays."""

    place: Ints
    cell: Ints  # Numbers the pairs of device and place: each is one witness.
    weight: Floats  # 0 for a stay that does not seem to be here at all.
    is_mapped: Bools  # False for a labelled stay beyond the old survey.
    offset_db: Floats  # How much stronger than the map its phone reads.
    share: Floats  # The chance of hearing it, if the stay is at any of its likely places.
    level_dbm: Floats  # Offset included.
    variance_db2: Floats  # Of a reading about that level, given the doubt about the place.
    trusted: Bools
    noise: float

    @classmethod
    def of(cls, traffic: Traffic, signals: SignalMap, trusted: Bools, noise: float) -> Overlay:
        """Only `trusted` access points have a say in where a stay is.

        `noise` is the site's, as a share of what the likelihood assumes.
        """
        heard, level_dbm = traffic.heard[:, : len(trusted)], traffic.level_dbm[:, : len(trusted)]
        stay, ap = np.nonzero(heard >= 0.3)
        readings = Readings((len(heard), len(trusted)), stay, ap, level_dbm[stay, ap])
        chances = softmax(
            Likelihood(signals, trusted).log_likelihoods(readings) / (CAUTION * noise**2)
        )
        told = np.flatnonzero(traffic.place >= 0)
        chances[told] = traffic.place[told, None] == np.arange(chances.shape[1])

        expected_dbm = chances @ signals.level_dbm.T
        doubt_db2 = np.maximum(chances @ signals.level_dbm.T**2 - expected_dbm**2, 0)
        # A geometric mean, so that any doubt about the place lowers it.
        share = np.exp(chances @ np.log(signals.heard_share.T))
        usable = (heard > 0) & trusted & (share > 0.3)
        residuals_db = np.where(usable, level_dbm - expected_dbm, np.nan)
        # The added 0 keeps the offset of a stay that heard only one or two from swallowing them.
        offset_db = np.nanmedian(np.pad(residuals_db, ((0, 0), (0, 1))), axis=1)
        expected_dbm += offset_db[:, None]

        due = share * trusted * (expected_dbm > traffic.floor_dbm[:, None] + 5)
        inside = ((due * (heard > 0)).sum(axis=1) >= LEAST_RECALL * due.sum(axis=1)) & usable.any(
            axis=1
        )
        inside = (inside & (abs(offset_db) <= MAX_OFFSET_DB)) | (traffic.place >= 0)
        place = chances.argmax(axis=1)
        cell = group_ids(traffic.device, place)
        n_scans = traffic.n_scans * inside
        cell_scans = np.maximum(np.bincount(cell, n_scans)[cell], 1)
        weight = np.minimum(np.sqrt(cell_scans), MAX_CELL_WEIGHT) * n_scans / cell_scans
        return cls(
            place,
            cell,
            weight.astype(np.float32),
            signals.support[place] >= MAPPED_SUPPORT,
            offset_db,
            share,
            expected_dbm,
            doubt_db2 + (noise * LEVEL_SD_DB) ** 2,
            trusted,
            noise,
        )
