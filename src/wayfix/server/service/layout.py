"""What the operator drew: it gives a fix its room, and its place on the Earth."""

from collections.abc import Sequence
from typing import Any

import shapely
from sqlalchemy import Connection, select

from wayfix.core.earth import Anchor, Pin
from wayfix.core.fixes import Fix
from wayfix.server.storage.sites import AnyRow
from wayfix.server.storage.tables import floors

NOTHING_LEARNED = "Nothing learned yet: this site needs survey scans."
NOTHING_HEARD = "The scan heard no access point."
ELSEWHERE = "The scan does not sound like this site."


class Layout:
    def __init__(self, connection: Connection, site: AnyRow) -> None:
        self.stamp = site.floor_edits, site.pin
        self.pin = Pin.through([Anchor(**anchor) for anchor in site.pin]) if site.pin else None
        query = select(floors.c.building, floors.c.floor, floors.c.zones)
        zones = [
            (shapely.Polygon(zone["polygon"]), row.building, row.floor, zone["name"])
            for row in connection.execute(query.where(floors.c.site_id == site.id))
            for zone in row.zones
        ]
        self._zones = sorted(zones, key=lambda zone: zone[0].area)  # A booth wins over its hall.
        self._tree = shapely.STRtree([zone[0] for zone in self._zones])

    def answers(self, fixes: Sequence[Fix], notes: Sequence[str]) -> list[dict[str, Any]]:
        """Each fix as `messages.Fix` describes it; its note shows only if it is unknown."""
        found = []
        for fix, room, note in zip(fixes, self._rooms(fixes), notes, strict=True):
            x, y, floor, building, _, radius, known, confidence = fix
            on_earth = (
                self.pin.degrees(x, y) if self.pin and x is not None and y is not None else None
            )
            found.append(
                {
                    "x": x and round(x, 3),
                    "y": y and round(y, 3),
                    "floor": floor,
                    "building": building,
                    "room": room,
                    "radius": radius and round(radius, 3),
                    "known": known,
                    "confidence": confidence and round(confidence, 3),
                    "latitude": on_earth and on_earth[0],
                    "longitude": on_earth and on_earth[1],
                    "note": None if known else note,
                }
            )
        return found

    def _rooms(self, fixes: Sequence[Fix]) -> list[str | None]:
        rooms = [fix.room for fix in fixes]
        placed = [row for row, fix in enumerate(fixes) if fix.x is not None]
        if self._zones and placed:
            points = shapely.points([[fixes[row].x or 0, fixes[row].y or 0] for row in placed])
            pairs = self._tree.query(points, "intersects").T.tolist()
            for point, zone in sorted(pairs, reverse=True):
                fix, (_, building, floor, name) = fixes[placed[point]], self._zones[zone]
                if _matches(building, fix.building) and _matches(floor, fix.floor):
                    rooms[placed[point]] = name
        return rooms


def _matches(drawn: str | None, found: str | None) -> bool:
    return drawn is None or found is None or drawn.casefold() == found.casefold()
