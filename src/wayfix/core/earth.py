"""From a site's own metres to latitude and longitude."""

from __future__ import annotations

from collections.abc import Sequence
from math import cos, radians, sin, sqrt
from typing import NamedTuple

from wayfix.core.errors import InputError

EQUATOR_RADIUS_M, ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014  # WGS 84.
MAX_STRETCH = 2.0  # Allows for a site in Web Mercator's metres, up to 60 degrees of latitude.


class Anchor(NamedTuple):
    """One point, both in the site's frame and on the Earth."""

    x: float
    y: float
    latitude: float
    longitude: float


class Pin(NamedTuple):
    """A site laid on the plane that touches the Earth at `anchor`, turned and scaled by `turn`."""

    anchor: Anchor
    turn: complex

    @classmethod
    def through(cls, anchors: Sequence[Anchor]) -> Pin:
        first, second = anchors
        north_m, east_m = _metres_per_degree(first.latitude)
        on_earth_m = complex(
            _wrapped(second.longitude - first.longitude) * east_m,
            (second.latitude - first.latitude) * north_m,
        )
        on_plan_m = complex(second.x - first.x, second.y - first.y)
        if not abs(on_plan_m) / MAX_STRETCH < abs(on_earth_m) < abs(on_plan_m) * MAX_STRETCH:
            raise InputError(
                f"The two points are {abs(on_plan_m):,.1f} m apart on the plan but "
                f"{abs(on_earth_m):,.1f} m apart on the Earth. Check the scale, and that latitude "
                "comes before longitude."
            )
        return cls(first, on_earth_m / on_plan_m)

    def degrees(self, x: float, y: float) -> tuple[float, float]:
        """Latitude and longitude, to about a centimetre."""
        north_m, east_m = _metres_per_degree(self.anchor.latitude)
        away_m = complex(x - self.anchor.x, y - self.anchor.y) * self.turn
        return (
            round(self.anchor.latitude + away_m.imag / north_m, 7),
            round(_wrapped(self.anchor.longitude + away_m.real / east_m), 7),
        )


def _metres_per_degree(latitude: float) -> tuple[float, float]:
    """Northwards and eastwards."""
    squeeze = 1 - ECCENTRICITY_SQUARED * sin(radians(latitude)) ** 2
    across_m = radians(EQUATOR_RADIUS_M / sqrt(squeeze))
    return across_m * (1 - ECCENTRICITY_SQUARED) / squeeze, across_m * cos(radians(latitude))


def _wrapped(longitude: float) -> float:
    return (longitude + 180) % 360 - 180
