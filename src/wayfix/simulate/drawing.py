"""A floor plan of the simulated building, as a picture without any lettering."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from wayfix.simulate import layout
from wayfix.simulate.building import CORRIDOR_M, ROOM_DEPTH_M, ROOM_WIDTH_M, Building
from wayfix.simulate.furniture import Piece, furnishing
from wayfix.simulate.layout import DOOR_INSET_M, DOOR_WIDTH_M, STAIRS_LENGTH_M, Point, Room

PX_PER_M = 50
MARGIN_M = 1.0  # So the picture's lower left corner is at x = y = -MARGIN_M.
OVERSAMPLING = 2  # Pillow draws hard edges; shrinking the picture smooths them.
OUTER_WALL_M, INNER_WALL_M, LINE_M, TREAD_M = 0.32, 0.14, 0.03, 0.3
PAPER, FLOOR, CORRIDOR, WALL, LINE = "#ffffff", "#fbfaf7", "#eef0f2", "#566070", "#b4bbc5"
GLASS = "#dcebf5"
FILLS = {"table": "#f1ebe0", "seat": "#e6eaf0", "store": "#f0f1f3", "plant": "#dfebdc"}


def floor_plan(building: Building, floor: int) -> bytes:
    """The plan as a PNG file, at `PX_PER_M`."""
    sheet, (width_m, depth_m) = _Sheet(building), building.size_m.tolist()
    offices, corridor = layout.offices(building, floor), layout.corridor(building, floor)
    sheet.box((0, 0), (width_m, depth_m), FLOOR)
    sheet.box(corridor.corners[0], corridor.corners[2], CORRIDOR)
    _draw_stairs(sheet, corridor)
    for index, room in enumerate(offices):
        for piece in furnishing(index, floor):
            _draw_piece(sheet, room, piece)
        sheet.walls(room.corners, INNER_WALL_M)
    sheet.walls([(0, 0), (width_m, 0), (width_m, depth_m), (0, depth_m)], OUTER_WALL_M)
    for room in offices:
        _draw_door(sheet, room)
        for along_m in (ROOM_WIDTH_M * 0.28, ROOM_WIDTH_M * 0.72):
            x_m, y_m = room.from_door_wall(along_m, ROOM_DEPTH_M)
            sheet.window((x_m - 0.9, y_m), (x_m + 0.9, y_m))
    sheet.window((0, corridor.south_m + 0.6), (0, corridor.north_m - 0.6))
    return sheet.png()


class _Sheet:
    """Draws in metres, with y pointing up."""

    def __init__(self, building: Building) -> None:
        self._scale = PX_PER_M * OVERSAMPLING
        width_px, height_px = ((building.size_m + 2 * MARGIN_M) * self._scale).round().astype(int)
        self._image = Image.new("RGB", (width_px, height_px), PAPER)
        self._pen = ImageDraw.Draw(self._image)
        self._line_px = round(LINE_M * self._scale)

    def box(
        self, first: Point, second: Point, fill: str, edge: str | None = None, round_m: float = 0
    ) -> None:
        corners = np.sort([self._pixel(first), self._pixel(second)], axis=0).ravel().tolist()
        self._pen.rounded_rectangle(corners, round_m * self._scale, fill, edge, self._line_px)

    def line(self, points: Sequence[Point]) -> None:
        self._pen.line([self._pixel(point) for point in points], LINE, self._line_px, "curve")

    def band(
        self, start: Point, end: Point, width_m: float, fill: str, edge: str | None = None
    ) -> None:
        """A strip along a level or upright line, reaching half its width past each end."""
        (west, south), (east, north), half = min(start, end), max(start, end), width_m / 2
        self.box((west - half, south - half), (east + half, north + half), fill, edge)

    def walls(self, corners: list[Point], width_m: float) -> None:
        for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
            self.band(start, end, width_m, WALL)

    def window(self, start: Point, end: Point) -> None:
        self.band(start, end, OUTER_WALL_M, GLASS, LINE)
        self.line([start, end])

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.reduce(OVERSAMPLING).save(file, "PNG", compress_level=3)
        return file.getvalue()

    def _pixel(self, point: Point) -> tuple[int, int]:
        x_px, y_px = (round((metres + MARGIN_M) * self._scale) for metres in point)
        return x_px, self._image.height - y_px


def _draw_piece(sheet: _Sheet, room: Room, piece: Piece) -> None:
    first, second = (
        room.from_door_wall(
            piece.along_m + side * piece.width_m / 2, piece.depth_m + side * piece.length_m / 2
        )
        for side in (-1, 1)
    )
    sheet.box(first, second, FILLS[piece.kind], LINE, piece.round_m)


def _draw_door(sheet: _Sheet, room: Room) -> None:
    """A gap in the wall, the open leaf, and its swing."""
    hinge_m, at = DOOR_INSET_M - DOOR_WIDTH_M / 2, room.from_door_wall
    sheet.box(at(hinge_m, 0), at(hinge_m + DOOR_WIDTH_M, INNER_WALL_M), FLOOR)
    sheet.box(at(hinge_m, 0), at(hinge_m + DOOR_WIDTH_M, -INNER_WALL_M), CORRIDOR)
    swing = DOOR_WIDTH_M * np.exp(1j * np.linspace(0, np.pi / 2, 24))
    sheet.line([at(hinge_m + point.real, point.imag) for point in swing.tolist()])
    sheet.box(at(hinge_m, 0), at(hinge_m + 0.04, DOOR_WIDTH_M), WALL)


def _draw_stairs(sheet: _Sheet, corridor: Room) -> None:
    """Two flights side by side, with a landing at the far end."""
    foot_m, landing_m = corridor.east_m - STAIRS_LENGTH_M, corridor.east_m - 1
    sheet.box((foot_m, corridor.south_m), (corridor.east_m, corridor.north_m), FLOOR)
    for x_m in np.arange(foot_m, landing_m + TREAD_M / 2, TREAD_M).tolist():
        sheet.line([(x_m, corridor.south_m), (x_m, corridor.north_m)])
    middle_m = corridor.south_m + CORRIDOR_M / 2
    sheet.band((foot_m, middle_m), (landing_m + 0.1, middle_m), 0.16, PAPER, LINE)
