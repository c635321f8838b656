"""The model of the rooms that this computer has learned, and safe changes to its file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from wayfix.core.arrays import first_rows
from wayfix.core.errors import InputError
from wayfix.core.names import natural_order
from wayfix.core.scans import Scans
from wayfix.core.visits import copy_ids
from wayfix.model.model import Model, fit, load
from wayfix.radio.readings import NoNetworksError

MAX_ROOM_CHARACTERS = 200


class Home:
    """Each change reads and replaces the file under a lock, so none is lost to another."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = Path(path or user_data_path("wayfix", appauthor=False) / "home.wayfix")

    def model(self) -> Model:
        if not self.path.exists():
            raise InputError("Nothing learned yet. Stand in a room and run `wayfix learn ROOM`.")
        return load(self.path)

    def rooms(self) -> dict[str, int]:
        """Each room's number of scans."""
        counts = Counter(self.model().survey.room) if self.path.exists() else Counter()
        return {room: counts[room] for room in sorted(filter(None, counts), key=natural_order)}

    def learn(self, room: str, scans: Scans) -> tuple[str, int]:
        """Add scans to a room. Returns its name as first spelled, and how many were no repeats."""
        with self._locked():
            room = self._spelled(room)
            scans = scans[scans.n_heard > 0].without_places().with_labels(room=room)
            if not len(scans):
                raise NoNetworksError
            model = self.model() if self.path.exists() else None
            had = model.survey[model.survey.room == room] if model else scans[:0]
            firsts = np.sort(first_rows(copy_ids(Scans.concat([had, scans])))) - len(had)
            scans = scans[firsts[firsts >= 0]]
            if len(scans):
                (model.adapt(scans) if model else fit(scans)).save(self.path)
            return room, len(scans)

    def adapt(self, scans: Scans) -> Model:
        with self._locked():
            model = self.model().adapt(scans.without_places())
            if model.changes.parts_refitted:
                model.save(self.path)
            return model

    def rename(self, old: str, new: str) -> None:
        """Renaming to a room that exists joins the two."""
        with self._locked():
            old, spelled = self._existing(old), self._spelled(new)
            new = new.strip() if spelled == old else spelled  # Only its case may be changing.
            self.model().with_rooms({old: new}).save(self.path)

    def forget(self, room: str) -> None:
        with self._locked():
            room, model = self._existing(room), self.model()
            if (model.survey.room == room).all():
                self.path.unlink()
            else:
                model.with_rooms({room: None}).save(self.path)

    def _spelled(self, room: str) -> str:
        room = checked_room(room)
        return next((known for known in self.rooms() if known.casefold() == room.casefold()), room)

    def _existing(self, room: str) -> str:
        if (room := self._spelled(room)) not in self.rooms():
            raise InputError(f"There is no room {room!r}. `wayfix rooms` lists them.")
        return room

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock  # Slow to import, and only a change needs it.

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock"):
            yield


def checked_room(room: str) -> str:
    if not 0 < len(room.strip()) <= MAX_ROOM_CHARACTERS:
        raise InputError(f"A room needs a name of 1 to {MAX_ROOM_CHARACTERS} characters.")
    return room.strip()
