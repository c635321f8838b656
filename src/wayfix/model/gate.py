"""Sends each scan to the part that its access points vote for, or turns it away."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.names import ap_key
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.core.witnesses import router_ids

UNKNOWN = -1
INAUDIBLE_DBM, CLEAR_DBM = -97.0, -80.0  # Between these a reading counts as part of a witness.
ENOUGH_WITNESSES = 2.5  # With this many known routers, a scan is here whatever else it hears.
STRANGERS_PER_WITNESS = 1.5  # With fewer, it is here unless strangers outnumber them like this.


@dataclass(frozen=True, eq=False)
class Gate:
    """The site's access points and what each says about where a scan is.

    Attributes
    ----------
    votes : (n_aps, n_parts) the share of each access point's signal that falls in each part.
    router_share : (n_aps,) one over the number of access points of its router.
    enough : (n_parts,) the witnesses that prove a scan to be there; fewer where few are heard.
    """

    ap_ids: tuple[str, ...]
    votes: Floats
    router_share: Floats
    enough: Floats

    @classmethod
    def of(cls, surveys: Sequence[Scans]) -> Gate:
        """From the surveys of the parts, which must all be over the same access points."""
        ap_ids = surveys[0].ap_ids
        router_share = np.ones(len(ap_ids), np.float32)
        votes = vote_table(surveys)
        enough = []
        for part, survey in enumerate(surveys):
            own = np.flatnonzero(votes.argmax(axis=1) == part)
            routers = router_ids(survey.on_aps([ap_ids[ap] for ap in own]))
            router_share[own] = 1 / np.bincount(routers)[routers]
        for survey in surveys:
            witnesses = np.bincount(survey.scan_index, _clarity(survey.rss_dbm) * router_share[survey.ap_index])
            enough.append(min(ENOUGH_WITNESSES, 0.6 * float(np.median(witnesses))))
        return cls(ap_ids, votes, router_share, np.array(enough))

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {ap_key(ap): column for column, ap in enumerate(self.ap_ids)}

    def columns(self, ap_ids: Sequence[object]) -> Ints:
        """Our column for each name; -1 for a stranger."""
        return np.array([self.column_of.get(ap_key(ap), -1) for ap in ap_ids], np.intp)

    def route(self, readings: Readings) -> Ints:
        """The part of each scan, or `UNKNOWN`. Readings of strangers have column -1."""
        n_scans, clarity, strange = readings.shape[0], _clarity(readings.rss_dbm), readings.ap < 0
        strangers = np.bincount(readings.scan, clarity * strange, n_scans)
        witnesses = np.bincount(readings.scan, clarity * ~strange * self.router_share[readings.ap], n_scans)
        parts = elect(self.votes, readings.keep(~strange))
        here = (witnesses >= self.enough[parts]) | (strangers < STRANGERS_PER_WITNESS * witnesses)
        return np.where(here & (witnesses > 0), parts, UNKNOWN)


def vote_table(surveys: Sequence[Scans]) -> Floats:
    strength = np.column_stack(
        [np.bincount(s.ap_index, _loudness(s.rss_dbm), len(s.ap_ids)) / len(s) for s in surveys]
    )
    shares: Floats = strength / (strength.sum(axis=1, keepdims=True) + 1e-12)
    return shares.astype(np.float16).astype(np.float32)


def elect(votes: Floats, readings: Readings) -> Ints:
    """The part with the most votes for each scan, whose readings must be in the order of scans."""
    winners = np.zeros(readings.shape[0], np.intp)
    if votes.shape[1] > 1 and len(readings.scan):
        counts = np.bincount(readings.scan, minlength=len(winners))
        starts = (np.cumsum(counts) - counts)[counts > 0]
        ballots = votes[readings.ap] * _loudness(readings.rss_dbm)[:, None]
        winners[counts > 0] = np.add.reduceat(ballots, starts).argmax(axis=1)
    return winners


def _clarity(rss_dbm: Floats) -> Floats:
    return np.minimum(np.maximum(rss_dbm - INAUDIBLE_DBM, 1) / (CLEAR_DBM - INAUDIBLE_DBM), 1)


def _loudness(rss_dbm: Floats) -> Floats:
    return np.maximum(rss_dbm + 100, 1)
