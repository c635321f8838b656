"""Stays: the scans that one device took in a row without moving. Together they locate better."""

import numpy as np

from wayfix.core.arrays import Floats, Ints, first_rows, group_ids, split_rows
from wayfix.core.scans import Scans
from wayfix.core.visits import copy_ids

LONGEST_GAP_S = 120
PAUSE_INTERVALS = 1.8  # A gap this many times the device's usual one may hide a move.
MAX_SCANS = 20
STILL_SD_DB = 4.5  # The levels of a still device vary less than this.


def without_repeats(scans: Scans) -> Scans:
    """A cached scan that a device sent many times counts once."""
    return scans[np.sort(first_rows(group_ids(scans.device, copy_ids(scans))))]


def stay_ids(scans: Scans) -> Ints:
    """Number the stays. A scan without a time is one of its own, unless it names its visit."""
    if not len(scans):
        return np.zeros(0, np.int64)
    sources = group_ids(scans.device, scans.visit)
    order = np.lexsort((scans.time_s, sources))
    ordered, sources = scans[order], sources[order]
    gaps_s = np.where(
        np.diff(sources, prepend=-1) == 0, np.diff(ordered.time_s, prepend=np.nan), np.nan
    )
    linked = gaps_s <= LONGEST_GAP_S
    for rows in split_rows(sources):
        if linked[rows].any():
            linked[rows] &= gaps_s[rows] <= PAUSE_INTERVALS * np.median(gaps_s[rows][linked[rows]])
    starts = ~linked
    while (cuts := _cuts(ordered, np.cumsum(starts) - 1)).size:
        starts[cuts] = True
    stays = np.empty(len(scans), np.int64)
    stays[order] = np.cumsum(starts) - 1
    return group_ids(sources[np.argsort(order)], np.where(scans.visit.astype(bool), -1, stays))


def _cuts(scans: Scans, stays: Ints) -> Ints:
    """The middle of each stay that is too long or too restless to be one."""
    sizes, reading_stays = np.bincount(stays), stays[scans.scan_index]
    cells = group_ids(reading_stays, scans.ap_index)
    counts = np.bincount(cells)
    deviations_db = scans.rss_dbm - (np.bincount(cells, scans.rss_dbm) / counts)[cells]
    squares = np.bincount(reading_stays, deviations_db**2, len(sizes))
    freedom = np.bincount(reading_stays, 1 - 1 / counts[cells], len(sizes))
    # A device that went elsewhere may hear other access points rather than other levels.
    heard_again = np.bincount(reading_stays, counts[cells] > 1, len(sizes))
    disjoint = (sizes > 1) & (heard_again < np.bincount(reading_stays, minlength=len(sizes)) / 2)
    restless = (squares > STILL_SD_DB**2 * freedom + 1e-6) | disjoint
    return (first_rows(stays) + sizes // 2)[restless | (sizes > MAX_SCANS)]


def pooled(values: Floats, stays: Ints) -> Floats:
    """The mean of the rows of each stay."""
    order = np.argsort(stays, kind="stable")
    sums: Floats = np.add.reduceat(values[order], first_rows(stays[order]))
    return sums / np.bincount(stays).astype(np.float32)[:, None]
