"""Sends each scan to the part that its access points vote for, or turns it away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.names import ap_key
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.core.witnesses import router_ids

UNKNOWN = -1
STRANGER, IGNORED = -1, -2  # In place of a column.
INAUDIBLE_DBM, CLEAR_DBM = -97.0, -80.0  # Between these a reading counts as part of a witness.
ENOUGH_WITNESSES = 2.5  # With this many known routers, a scan is here whatever else it hears.
STRANGERS_PER_WITNESS = 1.5  # With fewer, it is here unless strangers outnumber them like this.


@dataclass(frozen=True, eq=False)
class Signature:
    """How a part sounds.

    Attributes
    ----------
    loudness : (n_aps,) each access point's mean over the part's scans.
    router_share : (n_aps,) one over the number of access points of its router.
    witnesses : () how many routers a typical scan hears.
    """

    ap_ids: tuple[str, ...]
    loudness: Floats
    router_share: Floats
    witnesses: Floats

    @classmethod
    def of(cls, scans: Scans) -> Signature:
        routers = router_ids(scans)
        router_share = 1 / np.bincount(routers)[routers]
        witnesses = np.bincount(
            scans.scan_index, _clarity(scans.rss_dbm) * router_share[scans.ap_index]
        )
        return cls(scans.ap_ids, mean_loudness(scans), router_share, np.array(np.median(witnesses)))


@dataclass(frozen=True, eq=False)
class Gate:
    """The site's access points and what each says about where a scan is.

    Attributes
    ----------
    votes : (n_aps, n_parts) the share of each access point's loudness that falls in each part.
    router_share : (n_aps,) as in the signature of the part where it is loudest.
    enough : (n_parts,) the witnesses that prove a scan to be there; fewer where few are heard.
    """

    ap_ids: tuple[str, ...]
    ignored: tuple[str, ...]
    votes: Floats
    router_share: Floats
    enough: Floats

    @classmethod
    def of(cls, signatures: Sequence[Signature], ignored: tuple[str, ...]) -> Gate:
        names = {ap_key(ap): ap for signature in signatures for ap in signature.ap_ids}
        column_of = {key: column for column, key in enumerate(names)}
        loudness, shares = np.zeros((2, len(names), len(signatures)), np.float32)
        for part, signature in enumerate(signatures):
            columns = [column_of[ap_key(ap)] for ap in signature.ap_ids]
            loudness[columns, part], shares[columns, part] = (
                signature.loudness,
                signature.router_share,
            )
        router_share = shares[np.arange(len(names)), loudness.argmax(axis=1)]
        enough = np.minimum(
            [0.6 * signature.witnesses for signature in signatures], ENOUGH_WITNESSES
        )
        return cls(tuple(names.values()), ignored, vote_table(loudness), router_share, enough)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        columns = {ap_key(ap): column for column, ap in enumerate(self.ap_ids)}
        return columns | dict.fromkeys(map(ap_key, self.ignored), IGNORED)

    def columns(self, ap_ids: Iterable[object]) -> Ints:
        """Our column for each name, or `STRANGER` or `IGNORED`."""
        return np.array([self._column_of.get(ap_key(ap), STRANGER) for ap in ap_ids], np.intp)

    def route(self, readings: Readings) -> Ints:
        """The part of each scan, or `UNKNOWN`, from readings on our `columns`."""
        n_scans, clarity, ours = readings.shape[0], _clarity(readings.rss_dbm), readings.ap >= 0
        known = readings.keep(ours)
        strangers = np.bincount(readings.scan, clarity * (readings.ap == STRANGER), n_scans)
        witnesses = np.bincount(known.scan, clarity[ours] * self.router_share[known.ap], n_scans)
        parts = elect(self.votes, known)
        here = (witnesses >= self.enough[parts]) | (strangers < STRANGERS_PER_WITNESS * witnesses)
        return np.where(here & (witnesses > 0), parts, UNKNOWN)


def mean_loudness(scans: Scans) -> Floats:
    return np.bincount(scans.ap_index, _loudness(scans.rss_dbm), len(scans.ap_ids)) / len(scans)


def vote_table(loudness: Floats) -> Floats:
    """From (n_aps, n_parts) loudness, each access point's one vote."""
    votes: Floats = loudness / (loudness.sum(axis=1, keepdims=True) + 1e-12)
    return votes.astype(np.float32)


def elect(votes: Floats, readings: Readings) -> Ints:
    """The part with the most votes for each scan. Readings must be in the order of their scans."""
    winners = np.zeros(readings.shape[0], np.intp)
    if votes.shape[1] > 1 and len(readings.scan):
        counts = np.bincount(readings.scan, minlength=len(winners))
        starts = (counts.cumsum() - counts)[counts > 0]
        ballots = votes[readings.ap] * _loudness(readings.rss_dbm)[:, None]
        winners[counts > 0] = np.add.reduceat(ballots, starts).argmax(axis=1)
    return winners


def _clarity(rss_dbm: Floats) -> Floats:
    clarity: Floats = np.interp(rss_dbm, (INAUDIBLE_DBM, CLEAR_DBM), (0.05, 1))
    return clarity


def _loudness(rss_dbm: Floats) -> Floats:
    return np.maximum(rss_dbm + 100, 1)
