"""Tracking or smoothing a whole table of scans, device by device.

Scans flow through one at a time. Only `sort` holds them all, and it may do that on disk.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, tee
from operator import attrgetter
from typing import TypeAlias

from wayfix.core.errors import notes
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.progress import Progress
from wayfix.core.scans import Scans
from wayfix.tracking.sorting import Row, Sort
from wayfix.tracking.timeline import Step, Timeline
from wayfix.tracking.track import FORGET_S, Locate, Track, at_m, steadied

ASSUMED_INTERVAL_S = 3.0
STEADIED_AT_ONCE = 4096

# What smoothing keeps of the forward track: its fix, its time, and the variance of its position.
Past: TypeAlias = tuple[Fix, float, float | None]


def tracked(
    located: Iterable[tuple[Scans, Fixes]],
    locate: Locate,
    sort: Sort,
    progress: Progress,
    *,
    smooth: bool,
) -> Iterator[Fix]:
    """From blocks of scans with their own fixes to a steadier fix for each, in the same order."""
    timeline = Timeline()

    def followed(steps: Iterator[Step], direction: int) -> Iterator[tuple[Step, Track]]:
        """Steadying feeds nothing back into a track, so the pools can be located in bulk."""
        track, device = Track(), -1
        while block := list(islice(steps, STEADIED_AT_ONCE)):
            tracks = []
            for step in block:
                track, device = track if step.device == device else Track(), step.device
                if step.time_s is None:  # Among scans with times, one without keeps its fix.
                    track = Track(step.seen)
                else:
                    track = track.step(timeline.levels(step), step.seen, direction * step.time_s)
                tracks.append(track)
            yield from zip(block, steadied(tracks, locate), strict=True)
            progress(len(block) / (timeline.n_scans * (1 + smooth)))

    def smoothed(forwards: Iterator[tuple[Step, Track]]) -> Iterator[Row]:
        backwards = sort((_packed(-turn, *pair) for turn, pair in enumerate(forwards)), 1)
        ones, others = tee(map(_unpacked, backwards))
        later, device = Track(), -1
        futures = followed((step for step, _ in ones), -1)
        for (step, future), (_, past) in zip(futures, others, strict=True):
            later = later if step.device == device else Track()
            yield step.row, *_joined(step.seen, past, future.fix, later)
            later, device = future, step.device

    forwards = followed(_timed(timeline.steps(located, sort)), 1)
    answers = smoothed(forwards) if smooth else ((s.row, *track.fix) for s, track in forwards)
    return (Fix(*fix) for _, *fix in sort(answers, 1))


def _timed(steps: Iterable[Step]) -> Iterator[Step]:
    """The same, with assumed times for each device that has none at all."""
    has_assumed = False
    for _, rest in groupby(steps, attrgetter("device")):
        first = next(rest)
        own: Iterable[Step] = chain([first], rest)  # noqa: B031
        if first.time_s is None:
            has_assumed = True
            own = (step._replace(time_s=ASSUMED_INTERVAL_S * n) for n, step in enumerate(own))
        yield from own
    if has_assumed:
        notes.warning(f"Scans without times are taken to be {ASSUMED_INTERVAL_S:g} s apart.")


def _packed(key: int, step: Step, track: Track) -> Row:
    var_at = track.motion.best.var_at if track.motion else None
    return key, *step[:-1], track.time_s, var_at, *step.seen, *track.fix


def _unpacked(packed: Row) -> tuple[Step, Past]:
    _, row, device, time_s, readings, track_time_s, var_at, *fixes = packed
    seen, fix = Fix(*fixes[: len(Fix._fields)]), Fix(*fixes[len(Fix._fields) :])
    return Step(row, device, time_s, readings, seen), (fix, track_time_s, var_at)


def _joined(seen: Fix, past: Past, future: Fix, later: Track) -> Fix:
    """Join the filter that ran forwards with the one that ran backwards, up to the next scan."""
    if not seen.known:
        return seen
    held, time_s, var_at = past
    # Each filter is late to see a change, so near one the scan itself breaks the tie.
    own, before, after = ((fix.building, fix.floor, fix.room) for fix in (seen, held, future))
    fix = future if own == after != before else held
    if not later.motion or var_at is None or fix.x is None:
        return fix
    gap_s = max(-later.time_s - time_s, 0)
    if gap_s > FORGET_S or not held.building == later.held.building == fix.building:
        return fix
    theirs = later.motion.after(gap_s).best
    ours_m, theirs_m = at_m(held), theirs.at_m + at_m(later.held) - later.motion.best.at_m
    best_m = ours_m + (theirs_m - ours_m) * var_at / (var_at + theirs.var_at)
    return fix._replace(x=best_m.real, y=best_m.imag)
