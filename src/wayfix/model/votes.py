"""What each access point says about which part a scan is in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from wayfix.core.arrays import Floats, Ints, ranks_within
from wayfix.core.readings import Readings, loudness
from wayfix.core.scans import Scans

RARE_HEARINGS = 20  # An access point heard fewer times in a part counts for less there.
MAX_PARTS_PER_AP = 4  # As many as meet at a corner.
VOTE_POWER = 2.5  # Of a reading's loudness. With less, many faint ones outvote the nearest router.
CLOSE_SHARE = 0.5  # Of the winner's votes. A part with more than this might be the right one.

Referee: TypeAlias = Callable[[int, Readings], Floats]  # The log likelihood of scans in one part.


class Votes(NamedTuple):
    """Each access point has one vote, which it shares among the parts where it is loudest.

    Attributes
    ----------
    parts, shares : (n_aps, at most `MAX_PARTS_PER_AP`), the largest share first.
    """

    parts: Ints
    shares: Floats
    n_parts: int

    @classmethod
    def of(cls, n_aps: int, heard: Sequence[tuple[Ints, Floats]]) -> Votes:
        """From each part's access points and their `mean_loudness` there."""
        ap, power = map(np.concatenate, zip(*heard, strict=True))
        part = np.arange(len(heard)).repeat([len(aps) for aps, _ in heard])
        shape = n_aps, min(len(heard), MAX_PARTS_PER_AP)
        parts, shares = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        rank, share = ranks_within(ap, -power), power / (np.bincount(ap, power)[ap] + 1e-12)
        kept = rank < shape[1]
        parts[ap[kept], rank[kept]], shares[ap[kept], rank[kept]] = part[kept], share[kept]
        return cls(parts, shares, len(heard))

    @classmethod
    def among(cls, survey: Scans, rows_of_parts: Sequence[Ints]) -> Votes:
        heard = []
        for rows in rows_of_parts:
            readings = survey.readings_of(rows)
            aps, columns = np.unique(readings.ap, return_inverse=True)
            heard.append((aps, _mean_loudness(columns, readings.rss_dbm, len(aps))))
        return cls.of(len(survey.ap_ids), heard)

    def tally(self, readings: Readings) -> Floats:
        """(n_scans, n_parts) the votes, in which a loud reading weighs more."""
        cells = self.parts.take(readings.ap, axis=0) + (readings.scan * self.n_parts)[:, None]
        weights = loudness(readings.rss_dbm) ** VOTE_POWER
        ballots = self.shares.take(readings.ap, axis=0) * weights[:, None]
        totals = np.bincount(cells.ravel(), ballots.ravel(), readings.shape[0] * self.n_parts)
        return totals.astype(float, copy=False).reshape(-1, self.n_parts)

    def elect(self, readings: Readings, referee: Referee | None = None) -> Ints:
        """The part with the most votes for each scan. A `referee` decides the close calls."""
        if self.n_parts == 1:
            return np.zeros(readings.shape[0], np.intp)
        tally = self.tally(readings)
        winners: Ints = tally.argmax(axis=1)
        is_close = tally > CLOSE_SHARE * np.maximum.reduce(tally, axis=1, keepdims=True)
        disputed = np.add.reduce(is_close, axis=1) > 1
        if referee and disputed.any():
            readings, tally, is_close = (
                readings.of_scans(disputed),
                tally[disputed],
                is_close[disputed],
            )
            logs = np.log(tally, out=np.full_like(tally, -np.inf), where=is_close)
            for part in np.flatnonzero(is_close.any(axis=0)).tolist():
                logs[is_close[:, part], part] += referee(part, readings.of_scans(is_close[:, part]))
            winners[disputed] = logs.argmax(axis=1)
        return winners


def mean_loudness(scans: Scans) -> Floats:
    """Squared, and over the scans that heard it, so that a part's size does not matter."""
    return _mean_loudness(scans.ap_index, scans.rss_dbm, len(scans.ap_ids))


def _mean_loudness(ap: Ints, rss_dbm: Floats, n_aps: int) -> Floats:
    sums = np.bincount(ap, loudness(rss_dbm) ** 2, n_aps)
    return sums / (np.bincount(ap, minlength=n_aps) + RARE_HEARINGS)
