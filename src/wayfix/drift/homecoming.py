"""Noticing that an access point which had moved is back where it was surveyed."""

from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Bools
from wayfix.core.locator import Training
from wayfix.core.signal_map import SignalMap
from wayfix.drift.agreement import SUSPECT_ODDNESS, Agreement
from wayfix.drift.coverage import covered
from wayfix.drift.knowledge import Knowledge
from wayfix.drift.traffic import Overlay, Traffic


def came_home(
    knowledge: Knowledge,
    mapped: Training,
    signals: SignalMap,
    traffic: Traffic,
    active: Bools,
    noise: float,
) -> Bools:
    """Which of the moved access points agree with the first survey again."""
    first = replace(mapped, scans=knowledge.scans).select(knowledge.epoch == 0)
    moved: Bools = ~knowledge.knows[0] & (
        np.bincount(first.scans.ap_index, minlength=len(active)) > 0
    )
    if not moved.any():
        return moved
    surveyed = SignalMap.of(first)
    signals = replace(
        signals,
        heard=np.where(moved[:, None], surveyed.heard_share * signals.support, signals.heard),
        level_dbm=np.where(moved[:, None], surveyed.level_dbm, signals.level_dbm),
    )
    overlay = Overlay.of(
        traffic, signals, active & ~moved & traffic.ever_heard[: len(active)], noise
    )
    agreement = Agreement.of(traffic, overlay)
    fits = agreement.present & (agreement.oddness < SUSPECT_ODDNESS)
    return moved & fits & covered(overlay, signals, mapped.places)
