"""Which access points the traffic has seen enough of to judge their whole pattern."""

import numpy as np

from wayfix.core.arrays import Bools
from wayfix.core.places import Places, pairwise_m
from wayfix.core.signal_map import SignalMap
from wayfix.drift.traffic import Overlay

HEARTLAND_DB = 12.0  # An access point's heartland is where it is within this of its peak.
HEARTLAND_SHARE, RANGE_SHARE = 0.75, 0.6  # Of each, the stays must have come near this much.
NEAR_M = 4.0


def covered(overlay: Overlay, signals: SignalMap, places: Places) -> Bools:
    """Whether stays were near most of each one's heartland. From afar, all skirts look alike."""
    visited = places.points[np.unique(overlay.place[overlay.weight > 0])]
    near = (pairwise_m(places.points, visited) <= NEAR_M).any(axis=1)
    heartland = signals.level_dbm >= signals.level_dbm.max(axis=1, keepdims=True) - HEARTLAND_DB
    heard = signals.heard_share
    seen: Bools = (heard * heartland) @ near >= HEARTLAND_SHARE * np.vecdot(heard, heartland)
    seen &= heard @ near >= RANGE_SHARE * heard.sum(axis=1)
    return seen
