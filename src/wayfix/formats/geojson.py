"""Fixes as GeoJSON (RFC 7946), and the pin that puts them on the Earth."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any

from wayfix.core.earth import Anchor, Pin
from wayfix.core.errors import InputError
from wayfix.core.fixes import COLUMNS, Fix, Fixes
from wayfix.formats.messages import quoted
from wayfix.formats.targets import open_target
from wayfix.formats.writing import FIX_DECIMALS, started

HOW_TO_PIN = (
    "Give --pin X,Y,LATITUDE,LONGITUDE twice, or --pin FILE with the server's answer to "
    "GET /v1/sites/SITE."
)


def is_geojson(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().removesuffix(".gz").endswith(".geojson")


def read_pin(given: Sequence[str]) -> Pin:
    """From two points, each `X,Y,LATITUDE,LONGITUDE`, or from one JSON file that holds them."""
    if len(given) == 1 and Path(given[0]).is_file():
        points = _points_in(Path(given[0]))
    elif len(given) == 2:
        points = [text.split(",") for text in given]
    else:
        missing = f"{quoted(given[0])} is no file, and " if len(given) == 1 else ""
        raise InputError(
            f"{missing}GeoJSON needs two points of the site on the Earth. {HOW_TO_PIN}"
        )
    return Pin.through([_anchor(point) for point in points])


def write_geojson(fixes: Fixes | Iterable[Fixes], pin: Pin, path: str | os.PathLike[str]) -> None:
    """A feature per fix, in order. One without a position has no geometry."""
    rows = chain.from_iterable(started(fixes))
    with open_target(path) as file:
        file.write(b'{"type": "FeatureCollection", "features": [')
        for row, fix in enumerate(rows):
            feature = json.dumps(_feature(fix, pin), ensure_ascii=False)
            file.write(f"{',' if row else ''}\n{feature}".encode())
        file.write(b"\n]}\n")


def _feature(fix: Fix, pin: Pin) -> dict[str, Any]:
    geometry = None
    if fix.x is not None and fix.y is not None:
        latitude, longitude = pin.degrees(fix.x, fix.y)
        geometry = {"type": "Point", "coordinates": [longitude, latitude]}
    properties = {name: _rounded(getattr(fix, name)) for name in COLUMNS}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _rounded(value: object) -> object:
    return round(value, FIX_DECIMALS) + 0.0 if isinstance(value, float) else value


def _points_in(path: Path) -> list[list[Any]]:
    try:
        site = json.loads(path.read_bytes())
        first, second = site["pin"] if isinstance(site, dict) else site
        return [[point[name] for name in Anchor._fields] for point in (first, second)]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} holds no pin: two points, each with x, y, latitude and longitude. "
            "Is the site pinned?"
        ) from None


def _anchor(point: list[Any]) -> Anchor:
    shown = quoted(",".join(map(str, point)))
    try:
        anchor = Anchor(*map(float, point))
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"The pin's point {shown} is not X,Y,LATITUDE,LONGITUDE.") from None
    is_on_earth = abs(anchor.latitude) <= 89 and abs(anchor.longitude) <= 180
    if not (is_on_earth and isfinite(anchor.x + anchor.y)):
        raise InputError(
            f"The pin's point {shown} needs x and y in metres, a latitude from -89 to 89 and a "
            "longitude from -180 to 180."
        )
    return anchor
