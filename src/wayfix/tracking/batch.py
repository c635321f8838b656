"""Tracking or smoothing a whole table of scans, device by device."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wayfix.core.arrays import group_ids, split_rows
from wayfix.core.errors import notes
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.progress import Progress
from wayfix.core.scans import Scans
from wayfix.tracking.motion import Motion
from wayfix.tracking.track import FORGET_S, Locate, Track, at_m, steadied

ASSUMED_INTERVAL_S = 3.0
STEADIED_AT_ONCE = 4096


class Moment(NamedTuple):
    """What is kept of a track after each scan."""

    fix: Fix
    held: Fix
    time_s: float
    motion: Motion | None


def tracked(
    scans: Scans, seen: Fixes, locate: Locate, progress: Progress, *, smooth: bool
) -> Fixes:
    """Each device's scans in the order of time. Only with `smooth` do later ones count."""
    answers, devices, times_s = list(seen), group_ids(scans.device), scans.time_s.copy()
    untimed = [rows for rows in split_rows(devices) if np.isnan(times_s[rows]).all()]
    if untimed:
        notes.warning(f"Scans without times are taken to be {ASSUMED_INTERVAL_S:g} s apart.")
    for rows in untimed:
        times_s[rows] = ASSUMED_INTERVAL_S * np.arange(len(rows))
    order = np.lexsort((times_s, devices))
    rows = order[~np.isnan(times_s[order])]  # Among scans with times, one without keeps its fix.

    def tracks(rows: Iterable[int], direction: int) -> Iterator[Track]:
        track, device = Track(), -1
        for row in rows:
            track, device = track if devices[row] == device else Track(), devices[row]
            track = track.step(scans.as_dict(row), answers[row], direction * times_s.item(row))
            progress(1 / (len(scans) * (1 + smooth)))
            yield track

    past = list(_steadied(tracks(rows.tolist(), 1), locate))
    found = [moment.fix for moment in past]
    if smooth:
        future = list(_steadied(tracks(rows[::-1].tolist(), -1), locate))[::-1]
        is_last = np.diff(devices[rows], append=-1) != 0
        later = [None if last else future[index + 1] for index, last in enumerate(is_last)]
        found = list(map(_joined, [answers[row] for row in rows], past, future, later))
    for row, fix in zip(rows, found, strict=True):
        answers[row] = fix
    return Fixes.of(answers)


def _steadied(tracks: Iterator[Track], locate: Locate) -> Iterator[Moment]:
    """Steadying feeds nothing back into a track, so the pools can be located in bulk."""
    while block := list(islice(tracks, STEADIED_AT_ONCE)):
        for track in steadied(block, locate):
            yield Moment(track.fix, track.held, track.time_s, track.motion)


def _joined(seen: Fix, past: Moment, future: Moment, later: Moment | None) -> Fix:
    """Join the filter that ran forwards with the one that ran backwards, up to the next scan."""
    if not seen.known:
        return seen
    # Each filter is late to see a change, so near one the scan itself breaks the tie.
    own, before, after = (
        (fix.building, fix.floor, fix.room) for fix in (seen, past.fix, future.fix)
    )
    fix = future.fix if own == after != before else past.fix
    if not (later and later.motion and past.motion and fix.x is not None):
        return fix
    gap_s = max(-later.time_s - past.time_s, 0)
    if gap_s > FORGET_S or not past.held.building == later.held.building == fix.building:
        return fix
    ours, theirs = past.motion.best, later.motion.after(gap_s).best
    ours_m, theirs_m = at_m(past.held), theirs.at_m + at_m(later.held) - later.motion.best.at_m
    best_m = ours_m + (theirs_m - ours_m) * ours.var_at / (ours.var_at + theirs.var_at)
    return fix._replace(x=best_m.real, y=best_m.imag)
