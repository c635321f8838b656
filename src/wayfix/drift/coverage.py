"""Which access points the traffic has seen enough of to judge their whole pattern."""

import numpy as np

from wayfix.core.arrays import Bools
from wayfix.core.places import Places, pairwise_m
from wayfix.core.signal_map import SignalMap
from wayfix.drift.traffic import Overlay

HEARTLAND_DB = 12.0  # An access point's heartland is where it is within this of its peak.
VISITED_SHARE = 0.75
NEAR_M = 4.0


def covered(overlay: Overlay, signals: SignalMap, places: Places) -> Bools:
    """Whether stays were near most of each one's heartland. From afar, all skirts look alike."""
    visited = places.points[np.unique(overlay.place[overlay.weight > 0])]
    near = (pairwise_m(places.points, visited) <= NEAR_M).any(axis=1)
    heartland = signals.level_dbm >= signals.level_dbm.max(axis=1, keepdims=True) - HEARTLAND_DB
    weights = heartland * signals.heard_share
    seen: Bools = weights @ near >= VISITED_SHARE * weights.sum(axis=1)
    return seen
