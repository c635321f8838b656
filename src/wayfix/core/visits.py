"""Visits, and splits of a survey that keep the near copies within one on the same side."""

from dataclasses import replace

import numpy as np

from wayfix.core.arrays import Ints, group_ids
from wayfix.core.scans import Scans

VISIT_GAP_S = 300  # After a longer pause at one spot, the next scan starts a new visit.
STRETCH_S = 60  # A walker's scans within this time are as alike as a visit's.


def visit_ids(scans: Scans) -> Ints:
    """Number the visits: by the `visit` label, else by spot, device and pauses."""
    stays = group_ids(scans.spot_ids(), scans.visit, scans.device)
    order = np.lexsort((scans.time_s, stays))
    pauses = np.diff(scans.time_s[order], prepend=np.nan) > VISIT_GAP_S
    starts = (np.diff(stays[order], prepend=-1) > 0) | (pauses & ~scans.visit[order].astype(bool))
    visits = np.empty(len(scans), np.int64)
    visits[order] = np.cumsum(starts) - 1
    return visits


def stretch_ids(scans: Scans) -> Ints:
    """Number the visits, but join those of one scan that a walking device took in a row."""
    visits = visit_ids(scans)
    walking = (np.bincount(visits)[visits] == 1) & ~np.isnan(scans.time_s) & scans.has_position
    minutes = group_ids(scans.device, scans.time_s // STRETCH_S)
    return group_ids(walking, np.where(walking, minutes, visits))


def anonymous(survey: Scans, prefix: str = "") -> Scans:
    """The survey with numbered visits in place of device names and times."""
    visits = stretch_ids(survey)
    names = np.array(
        [f"{prefix}{number + 1}" for number in range(visits.max(initial=0) + 1)], object
    )
    return replace(survey, visit=names[visits]).with_labels(device=None, time_s=np.nan)


def copy_ids(scans: Scans) -> Ints:
    """Number the scans so that those with identical readings share a number."""
    rng = np.random.default_rng(0)
    salt = rng.integers(0, 2**63, len(scans.ap_ids), np.uint64)
    mixed = salt[scans.ap_index] ^ scans.rss_dbm.astype(np.float32).view(np.uint32)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed * mixed)])
    return group_ids(np.diff(sums[scans.offsets]))


def copied_share(scans: Scans, originals: Scans) -> float:
    """The share of the scans that have the very readings of one of the originals."""
    ours, theirs = np.split(copy_ids(Scans.concat([scans, originals])), [len(scans)])
    return float(np.isin(ours, theirs).mean())


def deal(groups: Ints, strata: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Deal whole groups into folds, spreading each stratum over as many folds as it can fill."""
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((rng.random(len(firsts)), strata[firsts]))
    folds: Ints = np.argsort(order)[groups] % n_folds
    return folds
