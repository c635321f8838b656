"""Bringing old scans up to date with readings borrowed from newer ones nearby."""

from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.locator import Training
from wayfix.core.places import Places, nearest
from wayfix.core.scans import PER_SCAN, Scans
from wayfix.drift.knowledge import Knowledge

DONORS = 16  # One is drawn from this many nearest scans,
REACH_SPACINGS, LEAST_REACH_M = 1.5, 4.0  # if they are within this distance.


def completed(knowledge: Knowledge, places: Places, seed: int) -> Training:
    """Every scan as if it had been taken with today's access points, in use or not."""
    scans = knowledge.scans.keep_readings(knowledge.current)
    training = Training(scans, places, places.index_of(scans), seed)
    if knowledge.knows.all():
        return training
    rng = np.random.default_rng(seed)
    # The nudge spreads the choice over all the scans of a spot.
    points = training.points + rng.normal(0, 1e-3, (len(scans), 3))
    reach_m = max(REACH_SPACINGS * training.decoder.spacing_m, LEAST_REACH_M)
    readings = [(scans.scan_index, scans.ap_index, scans.rss_dbm)]
    modelled = np.isin(scans.ap_ids, list(knowledge.templates))
    readings += [_from_template(knowledge, ap) for ap in knowledge.templates]
    patterns, pattern_of = np.unique(knowledge.knows, axis=1, return_inverse=True)
    for pattern, knows in enumerate(patterns.T):
        takers, givers = (np.flatnonzero(knows[knowledge.epoch] == side) for side in (False, True))
        if len(takers) and len(givers):
            donors = _donors(points[givers], points[takers], reach_m, rng)
            lent = scans.readings_of(givers[donors[donors >= 0]])
            lent = lent.keep(pattern_of[lent.ap] == pattern)
            lent = lent._replace(scan=takers[donors >= 0][lent.scan])
            lent = lent.keep(~modelled[lent.ap] | (knowledge.epoch[lent.scan] > 0))
            readings.append((lent.scan, lent.ap, lent.rss_dbm))
    filled = Scans.from_readings(
        len(scans), scans.ap_ids, *map(np.concatenate, zip(*readings, strict=True))
    )
    return replace(
        training, scans=replace(filled, **{name: getattr(scans, name) for name in PER_SCAN})
    )


def _from_template(knowledge: Knowledge, ap: str) -> tuple[Ints, Ints, Floats]:
    """The first survey's readings of a lookalike. They keep the detail that estimates blur."""
    scans, (template, shift_db) = knowledge.scans, knowledge.templates[ap]
    readings = np.flatnonzero(scans.ap_index == scans.ap_ids.index(template))
    rows = np.searchsorted(scans.offsets, readings, side="right") - 1
    readings, rows = readings[knowledge.epoch[rows] == 0], rows[knowledge.epoch[rows] == 0]
    levels_dbm = np.minimum(scans.rss_dbm[readings] + round(shift_db), -1)
    return rows, np.full(len(rows), scans.ap_ids.index(ap)), levels_dbm


def _donors(givers: Floats, takers: Floats, reach_m: float, rng: np.random.Generator) -> Ints:
    """For each taker a giver nearby; -1 for none."""
    distances_m, near = nearest(givers, takers, DONORS)
    n_in_reach = (distances_m <= reach_m).sum(axis=1)
    drawn = near[np.arange(len(near)), rng.integers(np.maximum(n_in_reach, 1))]
    # Where nobody has been, silence would claim that the access point is not heard there.
    # Any scan at all, half of the time, makes it say nothing.
    anyone = np.where(rng.random(len(near)) < 0.5, rng.integers(len(givers), size=len(near)), -1)
    return np.where(n_in_reach > 0, drawn, anyone)
