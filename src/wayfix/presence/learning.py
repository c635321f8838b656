"""Taking a room's scans, and judging whether they will do."""

import time
from collections.abc import Iterator

import numpy as np

from wayfix.core.arrays import Floats
from wayfix.core.errors import notes
from wayfix.core.progress import Progress
from wayfix.core.scans import Scans
from wayfix.presence.sources import INTERVAL_S, Heard, listen

ENOUGH_SCANS = 5
MAX_REPEATS = 4  # In a row, before we stop waiting for the scanner's cache to be renewed.
UNHEARD_DBM = -92.0
DISTINCT_DB = 5.0  # Rooms whose most telling access points differ by less get confused.
TELLING_APS = 3


def distinct_scans(count: int, progress: Progress) -> list[Heard]:
    heard, n_repeats = [listen()], 0
    progress(1 / count)
    while len(heard) < count and n_repeats < MAX_REPEATS:
        time.sleep(INTERVAL_S)
        latest = listen()
        n_repeats = n_repeats + 1 if any(latest.wifi == wifi for wifi, _ in heard) else 0
        if not n_repeats:
            heard.append(latest)
            progress(1 / count)
    if n_repeats:
        notes.warning(
            "The scanner keeps repeating a cached scan, which counts once. Open the system's list "
            "of Wi-Fi networks to refresh it; on Android, also switch off Wi-Fi scan throttling."
        )
    return heard


def advice(survey: Scans, room: str) -> Iterator[str]:
    """What would make this room easier to tell."""
    if (count := np.count_nonzero(survey.room == room)) < ENOUGH_SCANS:
        yield f"{room} has too few scans ({count} of {ENOUGH_SCANS}). Learn it again."
    ours_dbm = _typical_dbm(survey[survey.room == room])
    for other in sorted(set(survey.room) - {room, None}):
        gaps_db = np.sort(abs(ours_dbm - _typical_dbm(survey[survey.room == other])))
        if gaps_db[-min(TELLING_APS, len(gaps_db) // 3 + 1) :].mean() < DISTINCT_DB:
            yield (
                f"{room} looks like {other}, so they may be confused. Learn both again, away from "
                "the wall between them, or give them one name with `wayfix rooms rename`."
            )


def _typical_dbm(scans: Scans) -> Floats:
    typical_dbm: Floats = np.median(np.fmax(scans.to_array(), UNHEARD_DBM), axis=0)
    return typical_dbm
