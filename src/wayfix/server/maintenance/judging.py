"""Whether a new model is fit to replace the active one, judged on traffic that has no labels.

The survey cannot tell, since it still hears the routers that are gone.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from wayfix.core.scans import Scans
from wayfix.model.model import Model

MASKED_SHARE = 0.3
LEAST_SCANS = 20
UNKNOWN_SLACK, AGREEMENT_SLACK = 0.02, 0.05
SURVEY_UNKNOWN_SLACK = 0.2


class Verdict(NamedTuple):
    passes: bool
    reason: str


class _Marks(NamedTuple):
    unknown: float
    agreement: float


def judge(active: Model, candidate: Model, traffic: Scans, *, is_surveyed: bool) -> Verdict:
    """A new survey may rightly lower agreement, since it brings more places to tell apart."""
    traffic = traffic[traffic.n_heard > 0]
    if len(traffic) < LEAST_SCANS:
        return Verdict(True, "There was too little recent traffic to judge it on.")
    kept = np.random.default_rng(0).random(len(traffic.rss_dbm)) >= MASKED_SHARE
    masked, radii_m = traffic.keep_readings(kept), active.locate(traffic).radius
    near_m = np.nanmedian(radii_m) / 2 if np.isfinite(radii_m).any() else np.inf
    old, new = (_marks(model, traffic, masked, float(near_m)) for model in (active, candidate))
    noise = 1 / sqrt(len(traffic))  # Twice the largest standard error of a share.
    if new.unknown > old.unknown + (SURVEY_UNKNOWN_SLACK if is_surveyed else UNKNOWN_SLACK):
        passes, finding = False, "Held back, since it knows fewer scans. "
    elif not is_surveyed and new.agreement < old.agreement - AGREEMENT_SLACK - noise:
        passes, finding = False, "Held back, since its answers are less steady. "
    else:
        passes, finding = True, ""
    return Verdict(
        passes,
        f"{finding}Of {len(traffic):,} recent scans, {new.unknown:.0%} are unknown (before: "
        f"{old.unknown:.0%}), and {new.agreement:.0%} keep their answer when access points are "
        f"masked (before: {old.agreement:.0%}).",
    )


def _marks(model: Model, traffic: Scans, masked: Scans, near_m: float) -> _Marks:
    whole, partial = model.locate(traffic), model.locate(masked)
    apart_m = np.linalg.norm(whole.xy_m - partial.xy_m, axis=1)
    agrees = np.where(np.isnan(apart_m), whole.room == partial.room, apart_m <= near_m)
    agrees &= whole.known & partial.known & (whole.floor == partial.floor)
    return _Marks(1 - whole.known.mean(), agrees.mean())
