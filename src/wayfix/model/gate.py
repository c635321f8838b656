"""Sends each scan to the part that its access points vote for, or turns it away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from wayfix.core.arrays import Bools, Floats, Ints, group_ids
from wayfix.core.names import ap_key
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.core.witnesses import router_ids
from wayfix.model.margins import without_margin
from wayfix.model.next_door import (
    CLEAR_DBM,
    INAUDIBLE_DBM,
    LOUD_DBM,
    OVER_PEAK_DB,
    drowned_share,
    hears_own,
    is_drowned,
    peaks_dbm,
)
from wayfix.model.votes import Referee, Votes, mean_loudness

UNKNOWN = -1
STRANGER, IGNORED = -1, -2  # In place of a column.
ENOUGH_WITNESSES = 1.5  # With more than one known router, strangers prove nothing.
STRANGERS_PER_WITNESS = 1.5  # With fewer, a scan is elsewhere if they outnumber it like this.
OWN_HEARD_SHARE = 0.9  # Telling next door needs a part whose scans mostly hear its own clearly,
MOST_DROWNED_SHARE = 0.01  # and are seldom drowned themselves.


@dataclass(frozen=True, eq=False)
class Signature:
    """How a part sounds.

    Attributes
    ----------
    loudness, peak_dbm : (n_aps,) how loud each access point is where it is heard, and at most.
    router : (n_aps,) numbers the routers.
    witnesses : () how many routers a typical scan hears.
    own_heard_share : () the share of scans that clearly hear an access point with a loud peak.
    drowned_share : () the share that would be taken for next door, were they not in the survey.
    """

    ap_ids: tuple[str, ...]
    loudness: Floats
    peak_dbm: Floats
    router: Ints
    witnesses: Floats
    own_heard_share: Floats
    drowned_share: Floats

    @classmethod
    def of(cls, scans: Scans) -> Signature:
        readings, router = scans.readings_of(np.arange(len(scans))), router_ids(scans)
        peak_dbm = peaks_dbm(readings)
        witnesses = np.array(np.median(_witnesses(readings, router)))
        own_heard_share = np.array(hears_own(readings, peak_dbm).mean())
        loudness = mean_loudness(without_margin(scans))
        return cls(
            scans.ap_ids,
            loudness,
            peak_dbm,
            router,
            witnesses,
            own_heard_share,
            np.array(drowned_share(scans)),
        )


class _Columns(dict[object, int]):
    """Holds the usual spellings, which so need no call to Python."""

    def __missing__(self, name: object) -> int:
        return self.get(ap_key(name), STRANGER)


@dataclass(frozen=True, eq=False)
class Gate:
    """The site's access points and what each says about where a scan is.

    Attributes
    ----------
    vote_parts, vote_shares : as in `Votes`.
    peak_dbm, router : (n_aps,) as in the signature of the part where it peaks.
    enough : (n_parts,) the witnesses that outweigh any strangers; fewer where few are heard.
    has_own : (n_parts,) whether it has loud access points of its own throughout.
    is_thorough : (n_parts,) whether, besides, a drowned scan cannot be from its own ground.
    """

    ap_ids: tuple[str, ...]
    ignored: tuple[str, ...]
    vote_parts: Ints
    vote_shares: Floats
    peak_dbm: Floats
    router: Ints
    enough: Floats
    has_own: Bools
    is_thorough: Bools

    @classmethod
    def of(cls, signatures: Sequence[Signature], ignored: tuple[str, ...]) -> Gate:
        names = {ap_key(ap): ap for signature in signatures for ap in signature.ap_ids}
        column_of = {key: column for column, key in enumerate(names)}
        heard = []
        peak_dbm, router = np.full(len(names), -np.inf, np.float32), np.zeros(len(names), np.int64)
        for part, signature in enumerate(signatures):
            columns = np.array([column_of[ap_key(ap)] for ap in signature.ap_ids])
            heard.append((columns, signature.loudness))
            peaks = signature.peak_dbm > peak_dbm[columns]
            peak_dbm[columns[peaks]] = signature.peak_dbm[peaks]
            router[columns[peaks]] = part * len(names) + signature.router[peaks]
        votes = Votes.of(len(names), heard)
        has_own = np.array([s.own_heard_share >= OWN_HEARD_SHARE for s in signatures])
        return cls(
            tuple(names.values()),
            ignored,
            votes.parts,
            votes.shares,
            peak_dbm,
            group_ids(router),
            np.minimum([0.6 * s.witnesses for s in signatures], ENOUGH_WITNESSES),
            has_own,
            has_own & np.array([s.drowned_share <= MOST_DROWNED_SHARE for s in signatures]),
        )

    @cached_property
    def votes(self) -> Votes:
        return Votes(self.vote_parts, self.vote_shares, len(self.enough))

    @cached_property
    def _column_of(self) -> _Columns:
        numbered = [*((ap, IGNORED) for ap in self.ignored), *zip(self.ap_ids, count())]
        return _Columns(
            (name, column) for ap, column in numbered[::-1] for name in (ap, ap_key(ap))
        )

    def columns(self, ap_ids: Iterable[object]) -> Ints:
        """Our column for each name, or `STRANGER` or `IGNORED`."""
        return np.fromiter(map(self._column_of.__getitem__, ap_ids), np.intp)

    def route(self, readings: Readings, referee: Referee) -> Ints:
        """The part of each scan, or `UNKNOWN`, from readings on our `columns`."""
        n_scans, ours, strange = readings.shape[0], readings.ap >= 0, readings.ap == STRANGER
        known = readings.keep(ours)
        parts = self.votes.elect(known, referee)
        here = np.bincount(known.scan, minlength=n_scans) > 0
        foreign = strange.copy()
        foreign[ours] = known.rss_dbm > self.peak_dbm[known.ap] + OVER_PEAK_DB
        if foreign.any():
            strangers = np.bincount(readings.scan, _clarity(readings.rss_dbm) * strange, n_scans)
            witnesses = _witnesses(known, self.router)
            here &= (witnesses >= self.enough[parts]) | (
                strangers < STRANGERS_PER_WITNESS * witnesses
            )
            is_loud = (
                np.bincount(readings.scan, foreign & (readings.rss_dbm > LOUD_DBM), n_scans) > 0
            )
            here &= ~(is_loud & self.has_own[parts]) | hears_own(known, self.peak_dbm)
            here &= ~(is_drowned(readings, self.peak_dbm, foreign) & self.is_thorough[parts])
        return np.where(here, parts, UNKNOWN)


def _witnesses(readings: Readings, router: Ints) -> Floats:
    """How many routers each scan hears, each counting by its clearest reading."""
    pairs, pair_of = np.unique(
        readings.scan * len(router) + router[readings.ap], return_inverse=True
    )
    clearest = np.zeros(len(pairs))
    np.maximum.at(clearest, pair_of, _clarity(readings.rss_dbm))
    return np.bincount(pairs // len(router), clearest, readings.shape[0]).astype(float)


def _clarity(rss_dbm: Floats) -> Floats:
    """A faint reading counts as part of a witness."""
    clarity: Floats = np.interp(rss_dbm, (INAUDIBLE_DBM, CLEAR_DBM), (0.05, 1))
    return clarity
