"""Where a person can stand, as far as a plan's picture tells: in the spaces that its lines shut in.

A picture cannot tell a hall from a courtyard, nor a room from a legend's box. Such a space is in
doubt until the survey has set foot in it.
"""

from __future__ import annotations

from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from wayfix.core.arrays import Bools, Floats

MAX_SIDE_PX, FINEST_M = 600, 0.1
LINE_CONTRAST = 24  # Of 255, between neighbours: so tints, shadows and dark paper are no lines.
DOOR_M = 1.6  # A narrower gap in a wall does not join two spaces.
ELBOW_ROOM_M = 0.4
OPEN_GROUND_M = 10.0  # An empty space that is this wide may be out of doors.
FRAME_SHARE = 0.9  # A space that spans this much of the drawing, both ways, may be its margin.
ANNEX_SHARE = 0.2  # What stands apart with less of the main building's area may be a legend.

Grid = NDArray[np.int32]


class Spaces(NamedTuple):
    """`numbers` is indexed by x, then y. It is 0 outside, and too near a line to stand."""

    origin_m: Floats
    step_m: Floats
    numbers: Grid
    is_doubtful: Bools  # By number.

    @classmethod
    def of(cls, image: bytes, origin_m: Floats, size_m: Floats) -> Spaces:
        shape = np.ceil(size_m / max(size_m.max() / MAX_SIDE_PX, FINEST_M)).astype(int)
        step_m = size_m / shape
        is_line = ndimage.morphological_gradient(_greys(image, shape), 3) > LINE_CONTRAST
        numbers, clear_m = _divided(is_line, step_m)
        is_doubtful = _doubts(numbers, clear_m)
        return cls(origin_m, step_m, numbers * (clear_m > ELBOW_ROOM_M), is_doubtful)

    def standing_room_m(self, surveyed_m: Floats) -> Floats:
        """The middle of each pixel in a space that is beyond doubt."""
        pixels = (surveyed_m - self.origin_m) // self.step_m
        pixels = pixels[((pixels >= 0) & (pixels < self.numbers.shape)).all(axis=1)].astype(int)
        is_trusted = ~self.is_doubtful
        is_trusted[self.numbers[*pixels.T]] = True
        is_trusted[0] = False
        return self.origin_m + (np.argwhere(is_trusted[self.numbers]) + 0.5) * self.step_m


def _greys(image: bytes, shape: NDArray[np.int_]) -> NDArray[np.uint8]:
    with Image.open(BytesIO(image)) as picture:
        picture.draft("L", (MAX_SIDE_PX, MAX_SIDE_PX))
        ImageOps.exif_transpose(picture, in_place=True)
        is_deep = picture.mode == "I;16"  # Pillow would clip its levels, not scale them.
        grey = (picture.point(lambda level: level / 257) if is_deep else picture).convert("L")
        if picture.has_transparency_data:
            layered = picture if "A" in picture.mode else picture.convert("LA")
            grey.paste(255, mask=ImageOps.invert(layered.getchannel("A")))
    return np.asarray(grey.resize(shape.tolist(), Image.Resampling.BOX))[::-1].T


def _divided(is_line: Bools, step_m: Floats) -> tuple[Grid, Floats]:
    """Each pixel's space, with 0 for all that is open to the edge; and its distance from a line."""
    if not is_line.any():
        return np.zeros(is_line.shape, np.int32), np.zeros(is_line.shape)
    margin = int(min(DOOR_M / step_m.min(), MAX_SIDE_PX)) + 1  # Blank paper all around.
    clear_m = ndimage.distance_transform_edt(np.pad(~is_line, margin, constant_values=1), step_m)
    is_core = clear_m > DOOR_M / 2
    is_core[[0, -1]] = is_core[:, [0, -1]] = True
    cores = ndimage.label(is_core)[0]
    to_core = ndimage.distance_transform_edt(~is_core, return_distances=False, return_indices=True)
    within = (slice(margin, -margin),) * 2
    return cores[*to_core][within] - 1, clear_m[within]  # The edge is the first to get a label.


def _doubts(numbers: Grid, clear_m: Floats) -> Bools:
    is_doubtful = np.zeros(numbers.max() + 1, bool)
    if not numbers.any():
        return is_doubtful
    boxes = ndimage.find_objects(numbers)
    spans = np.array([[side.stop - side.start for side in box] for box in boxes])
    is_doubtful[1:] = (spans > FRAME_SHARE * np.ptp(np.argwhere(numbers), axis=0)).all(axis=1)
    houses = ndimage.label((numbers > 0) & ~is_doubtful[numbers])[0]
    areas = np.bincount(houses.ravel(), houses.ravel() > 0)
    is_doubtful[numbers[areas[houses] < ANNEX_SHARE * areas.max()]] = True
    is_doubtful[numbers[clear_m > OPEN_GROUND_M / 2]] = True
    return is_doubtful
