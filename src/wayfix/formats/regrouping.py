"""Bringing together the rows of each scan, which in a long table may lie anywhere."""

from collections.abc import Iterable, Iterator

import numpy as np

from wayfix.core.arrays import Ints, Labels
from wayfix.formats.blocks import Coder
from wayfix.formats.drafts import Draft
from wayfix.formats.messages import note

MAX_SHARES = 64  # Names are compared a share at a time, which spares memory.
MANY_DRAFTS = 10


class Regrouper:
    """Learns in which draft each scan ends, so as to hold rows back no longer than that.

    It goes by 64-bit hashes of the names. Should two collide, rows are only held back longer.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: list[Ints] = []
        self._split = self._ends = np.zeros(0, np.int64)  # Scans in several drafts, and the last.

    def see(self, names: Labels) -> None:
        """Take in the scans of the next draft."""
        self._seen.append(np.sort(_hashes(set(names.tolist()))))

    def settle(self) -> int:
        """Find the scans that lie in several drafts, and count all."""
        seen, self._seen = self._seen, []
        n_shares, n_scans, reach = min(len(seen), MAX_SHARES), 0, 0
        bounds = np.linspace(-(2**63), 2**63, n_shares + 1)[1:-1].astype(np.int64)
        for share in zip(*(np.split(own, own.searchsorted(bounds)) for own in seen), strict=True):
            drafts = np.arange(len(share)).repeat(list(map(len, share)))
            scans, firsts, scan_of = np.unique(
                np.concatenate(share), return_index=True, return_inverse=True
            )
            ends = drafts[firsts]
            np.maximum.at(ends, scan_of, drafts)
            spans = ends - drafts[firsts]
            self._split = np.append(self._split, scans[spans > 0])
            self._ends = np.append(self._ends, ends[spans > 0])
            n_scans, reach = n_scans + len(scans), max(reach, spans.max(initial=0))
        if reach >= MANY_DRAFTS:
            cure = "To spare memory, sort it by scan."
            note(self._source, f"has scans whose rows lie far apart; all between is held. {cure}")
        return n_scans

    def whole_scans(self, drafts: Iterable[Draft]) -> Iterator[tuple[Ints, Draft]]:
        """The same rows in drafts of whole scans, which are numbered by their first rows."""
        held: list[Draft] = []
        for number, draft in enumerate(drafts):
            held.append(draft._replace(fields=draft.fields | {"end": self._end(draft)}))
            if (held[0].fields["end"][:1] > number).any():
                continue
            rows = Draft.concat(held)
            scans = Coder().encode(rows.fields["scan"].tolist())
            scans -= scans[:1]
            is_done = scans < scans[rows.fields["end"] > number].min(initial=len(scans))
            held = [] if is_done.all() else [rows.where(~is_done)]
            yield scans[is_done], rows.where(is_done)

    def _end(self, draft: Draft) -> Ints:
        """For each row the last draft of its scan, or 0 if it has only this one."""
        if not len(self._split):
            return np.zeros(len(draft.counts), np.int64)
        hashes = _hashes(draft.fields["scan"].tolist())
        at = self._split.searchsorted(hashes).clip(max=len(self._split) - 1)
        return np.where(self._split[at] == hashes, self._ends[at], 0)


def _hashes(names: Iterable[str]) -> Ints:
    return np.fromiter(map(hash, names), np.int64)
