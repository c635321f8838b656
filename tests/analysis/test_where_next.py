"""Survey guidance on simulated buildings whose rooms nobody has drawn."""

import io

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw, ImageOps

import wayfix
from wayfix.analysis.maps import gaps
from wayfix.analysis.maps.spaces import Spaces
from wayfix.analysis.maps.storeys import Storey
from wayfix.core.places import nearest

SHEET_M, PX_PER_M, ROOM_M = np.array([62.0, 42.0]), 20, 6
ORIGIN_M = np.array([-6.0, -6.0])
BLOCK, YARD = shapely.box(0, 0, 42, 30), shapely.box(12, 6, 30, 24)
BUILDINGS = {"L": BLOCK - shapely.box(12, 12, 42, 30), "courtyard": BLOCK - YARD}


def pixels(corners_m):
    return [(x * PX_PER_M, (SHEET_M[1] - y) * PX_PER_M) for x, y in np.array(corners_m) - ORIGIN_M]


def drawn(building):
    """Square rooms with a doorway in each wall that they share, an entrance, and a legend."""
    picture = Image.new("L", (SHEET_M * PX_PER_M).astype(int).tolist(), "white")
    pen = ImageDraw.Draw(picture)
    for x, y in np.mgrid[0:42:ROOM_M, 0:30:ROOM_M].reshape(2, -1).T:
        if building.contains(room := shapely.box(x, y, x + ROOM_M, y + ROOM_M)):
            pen.line(pixels(room.exterior.coords), "black", 3)
    for x, y in np.mgrid[0:42:ROOM_M, 0:30:ROOM_M].reshape(2, -1).T:
        for door in ([(x + 1, y), (x + 2, y)], [(x, y + 1), (x, y + 2)]):
            if building.contains_properly(shapely.LineString(door)) or door[0] == (1, 0):
                pen.line(pixels(door), "white", 5)
    pen.line(pixels(shapely.box(46, 0, 53, 8).exterior.coords), "black", 2)
    return picture


def photographed(picture):
    shade = np.linspace(0.55, 0.95, picture.width)
    noise = np.random.default_rng(0).normal(0, 5, picture.size[::-1])
    return Image.fromarray((np.asarray(picture) * shade + noise).clip(0, 255).astype(np.uint8))


STYLES = {
    "plain": lambda picture: picture,
    "framed": lambda picture: ImageOps.expand(ImageOps.crop(picture, 4), 4, "black"),
    "dark": ImageOps.invert,
    "transparent": lambda picture: Image.merge(
        "LA", [Image.new("L", picture.size), ImageOps.invert(picture)]
    ),
    "photographed": photographed,
}


def storey_of(picture, size_m=SHEET_M, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, compress_level=1, **options)
    spaces = Spaces.of(file.getvalue(), ORIGIN_M, size_m)
    return Storey("1", None, lambda: spaces)


def suggested(storey, visited):
    xy_m = np.reshape(visited, (-1, 2))
    survey = wayfix.Scans.from_readings(len(xy_m), [], [], [], [], xy_m=xy_m, floor=1)
    return [spot[:2] for spot in gaps.next_spots(survey, [storey])]


def followed(storey, visited=()):
    visited = list(visited)
    while spots := suggested(storey, visited):
        visited += spots
        assert len(visited) < 400
    return np.array(visited)


def lattice(area, step_m):
    xy_m = np.mgrid[1:42:step_m, 1:30:step_m].reshape(2, -1).T
    return xy_m[shapely.contains_xy(area, *xy_m.T)]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("shape", BUILDINGS)
def test_following_the_advice_covers_the_building_and_never_leaves_it(shape, style):
    building = BUILDINGS[shape]
    visited = followed(storey_of(STYLES[style](drawn(building))))
    assert shapely.contains_xy(building, *visited.T).all()
    assert nearest(visited, lattice(building, 2), 1)[0].max() < gaps.COVERED_M + 1


def test_the_first_spots_are_spread_out():
    spots = np.array(suggested(storey_of(drawn(BLOCK)), []))
    assert np.linalg.norm(spots[0] - (21, 15)) < 2
    assert nearest(spots, spots, 2)[0][:, 1].min() > 6


def test_a_wide_space_is_covered_once_somebody_has_surveyed_in_it():
    visited = followed(storey_of(drawn(BUILDINGS["courtyard"])), [(20, 15), (-3, 15), (900, 0)])
    assert shapely.contains_xy(BLOCK, *visited[3:].T).all()
    assert nearest(visited, lattice(YARD, 2), 1)[0].max() < gaps.COVERED_M + 1


@pytest.mark.parametrize("mode", ["1", "P", "I;16", "RGBA", "CMYK"])
def test_any_mode_of_picture_is_read(mode):
    picture = drawn(BUILDINGS["L"])
    if mode == "I;16":  # With grey lines, which 8 bits would clip to white.
        picture = Image.fromarray(np.asarray(picture).astype(np.uint16).clip(60) * 257)
    spots = suggested(
        storey_of(picture.convert(mode), kind="JPEG" if mode == "CMYK" else "PNG"), []
    )
    assert shapely.contains_xy(BUILDINGS["L"], *np.transpose(spots)).sum() == gaps.PER_FLOOR


def test_a_photo_is_read_the_way_up_that_a_browser_shows_it():
    (exif := Image.Exif())[0x0112] = 6
    sideways = drawn(BUILDINGS["L"]).transpose(Image.Transpose.ROTATE_90)
    upright = storey_of(drawn(BUILDINGS["L"]))
    assert suggested(storey_of(sideways, exif=exif), []) == suggested(upright, []) != []


@pytest.mark.parametrize("shape", BUILDINGS)
def test_without_walls_the_advice_keeps_to_gaps_that_the_survey_surrounds(shape):
    survey = lattice(BUILDINGS[shape] - shapely.Point(6, 6).buffer(4.2), 2)
    for storey in (Storey("1", None), storey_of(Image.new("L", (9, 9)))):
        assert suggested(storey, []) == []
        spots = followed(storey, survey)[len(survey) :]
        assert len(spots)
        assert np.linalg.norm(spots - (6, 6), axis=1).max() < 4


@pytest.mark.parametrize("size_m", [(1e-3, 1e-3), (1e6, 1e6), (5000, 0.01)])
def test_an_absurd_scale_gives_no_advice(size_m):
    assert suggested(storey_of(drawn(BLOCK), np.array(size_m)), []) == []
