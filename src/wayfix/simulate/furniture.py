"""What stands in the simulated rooms. It is only drawn: radio and people pass through it."""

from typing import NamedTuple


class Piece(NamedTuple):
    """A rounded box, whose middle is placed as by `Room.from_door_wall`."""

    kind: str
    along_m: float
    depth_m: float
    width_m: float
    length_m: float
    round_m: float = 0.04


def _chair(along_m: float, depth_m: float) -> Piece:
    return Piece("seat", along_m, depth_m, 0.5, 0.5, 0.16)


def _disc(kind: str, along_m: float, depth_m: float, diameter_m: float) -> Piece:
    return Piece(kind, along_m, depth_m, diameter_m, diameter_m, diameter_m / 2)


def _shelves(along_m: float, depth_m: float, count: int) -> list[Piece]:
    return [Piece("store", along_m + 0.9 * n, depth_m, 0.9, 0.45, 0) for n in range(count)]


DESKS = [
    *(_chair(along, depth) for along in (1.85, 4.15) for depth in (3.7, 5.3)),
    *(Piece("table", along, depth, 0.8, 1.6) for along in (2.6, 3.4) for depth in (3.7, 5.3)),
    *_shelves(3.5, 0.36, 3),
]
MEETING = [
    *(_chair(along, depth) for along in (2.0, 4.0) for depth in (2.8, 3.6, 4.4, 5.2)),
    _chair(3, 6.05),
    Piece("table", 3, 4, 1.3, 3.4, 0.35),
    Piece("store", 3.6, 0.2, 2.0, 0.12),
    _disc("plant", 5.35, 6.3, 0.65),
]
STUDY = [
    _chair(4.1, 5.95),
    Piece("table", 4.1, 5.2, 2.0, 0.85),
    _chair(3.65, 4.35),
    _chair(4.55, 4.35),
    Piece("seat", 0.65, 4.6, 0.85, 2.0, 0.2),
    _disc("plant", 0.65, 6.3, 0.65),
    *_shelves(4.4, 0.36, 2),
]
LOUNGE = [
    Piece("seat", 3.3, 6.1, 2.4, 0.85, 0.2),
    Piece("seat", 1.4, 4.8, 0.85, 0.85, 0.2),
    Piece("seat", 5.2, 4.8, 0.85, 0.85, 0.2),
    Piece("table", 3.3, 4.8, 1.5, 0.75, 0.3),
    *(_chair(4.2 + side, 1.7) for side in (-0.85, 0.85)),
    _disc("table", 4.2, 1.7, 1.0),
    _disc("plant", 0.65, 6.3, 0.65),
]
BENCHES = [
    *(_chair(along, depth) for along in (1.25, 4.75) for depth in (2.9, 4.4, 5.9)),
    *(
        Piece("table", along, depth, 0.8, 1.5)
        for along in (0.55, 5.45)
        for depth in (2.9, 4.4, 5.9)
    ),
    _disc("plant", 5.35, 0.65, 0.65),
]
ROOMS = (DESKS, MEETING, STUDY, DESKS, BENCHES, LOUNGE, STUDY)


def furnishing(room_index: int, floor: int) -> list[Piece]:
    return ROOMS[(room_index + 3 * floor) % len(ROOMS)]
