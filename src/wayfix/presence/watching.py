"""Following this computer from room to room, and keeping its model fresh on the way."""

from collections import deque
from collections.abc import Iterable, Iterator

from wayfix.core.errors import notes
from wayfix.core.fixes import Fix
from wayfix.presence.home import Home
from wayfix.presence.sources import Heard, as_scans
from wayfix.tracking.track import Track

ADAPT_EVERY_SCANS, ADAPT_AT_END_SCANS = 200, 20
RECENT_SCANS = 3000  # Kept in memory only, so that evidence from several rooms adds up.
UNKNOWN_SCANS = 3  # In a row, before we say that we have left.


class Watch:
    def __init__(self, home: Home) -> None:
        self._home, self._model = home, home.model()
        self._saved_ns = home.path.stat().st_mtime_ns
        self._recent: deque[Heard] = deque(maxlen=RECENT_SCANS)
        self._n_unlearned = 0

    def changes(self, scans: Iterable[Heard]) -> Iterator[tuple[float, Fix]]:
        """The first fix, then one for each change of room, with its time."""
        track, said, n_unknown = Track(), None, 0
        for heard in scans:
            self._follow_file()
            before, track = track, self._model.track(track, *heard)
            n_unknown = 0 if track.fix.known else n_unknown + 1
            where = (track.fix.known, track.fix.building, track.fix.floor, track.fix.room)
            if where != said and not (said and 0 < n_unknown < UNKNOWN_SCANS):
                said = where
                yield heard.time_s, track.fix
            if n_unknown >= UNKNOWN_SCANS:
                track = Track()
            elif track.levels != before.levels:
                self._recent.append(heard)
                self._n_unlearned += 1
                self.adapt(ADAPT_EVERY_SCANS)

    def adapt(self, least_scans: int = ADAPT_AT_END_SCANS) -> None:
        """Feed the recent scans to the model, if enough of them are new."""
        if self._n_unlearned >= least_scans:
            self._n_unlearned = 0
            if changes := self._home.adapt(as_scans(self._recent)).changes:
                notes.warning(f"Updated the model: {changes.summary}.")
                self._recent.clear()  # The older ones tell of the world before the change.

    def _follow_file(self) -> None:
        """`learn` may run in another terminal."""
        if (saved_ns := self._home.path.stat().st_mtime_ns) != self._saved_ns:
            self._saved_ns, self._model = saved_ns, self._home.model()
