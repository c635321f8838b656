"""What each column of a table holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from wayfix.core.arrays import Ints
from wayfix.core.errors import InputError
from wayfix.core.names import ap_key, as_mac
from wayfix.core.scans import LABELS
from wayfix.formats import find3, limits
from wayfix.formats.messages import quoted

CLEAR_LEVEL_DBM = -10  # Numbers between this and 0 are more likely a floor or a height.

# Spellings in lower case and without punctuation. A field's own name wins over the others.
_SPELLINGS = {
    "x": "posx xpos positionx xposition coordx xcoord xcoordinate easting",
    "y": "posy ypos positiony yposition coordy ycoord ycoordinate northing",
    "longitude": "lon lng long gpslon gpslng gpslongitude",
    "latitude": "lat gpslat gpslatitude",
    "floor": "floorid",
    "building": "buildingid",
    "room": "roomid spaceid",
    "device": "deviceid phoneid",
    "visit": "visitid",
    "time": "timestamp datetime",
    "date": "",
    "scan": "scanid",
    "ap": "bssid mac macaddress apid accesspoint",
    "rss": "rssi level signal signalstrength signallevel",
}
_FIELD_OF = {word: field for field, rest in _SPELLINGS.items() for word in [field, *rest.split()]}
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]$|[ _/](m|cm|mm|ft|px|deg|dbm|s|ms|utc)$")
_DBM = re.compile(r"[(\[]dbm?[)\]]$", re.IGNORECASE)
_NUMBERED_AP = re.compile(r"w?ap[ _-]?\d+", re.IGNORECASE)
_NO_NAME = re.compile(r"|unnamed: \d+|__index_level_\d+__", re.IGNORECASE)
# Columns that may hold negative numbers and still are no access point.
_OTHER_QUANTITY = re.compile(
    r"(acc|accel|gyro?|mag|magn|magnetic|pos|position|coord)[xyz]|z|alt|altitude|elevation|height"
    r"|depth|heading|bearing|azimuth|orientation|yaw|pitch|roll|temp|temperature|noise|offset"
    r"|txpower|notes?|comments?|ssid|bluetooth.*"
)
_OTHER_UNIT = re.compile(r"[(\[](m|cm|mm|ft|deg|°|°C|°F|[uµμ]T|m/s.*)[)\]]$")


class Kind(IntEnum):
    """What a column's name says about it."""

    FIELD = 0
    ACCESS_POINT = 1
    UNCERTAIN = 2  # Its cells decide whether it is an access point.
    OTHER = 3
    UNNAMED = 4


@dataclass(frozen=True)
class Header:
    names: list[str]
    kinds: Ints
    fields: dict[str, int]  # The column of x, room, scan and so on.

    @property
    def is_long(self) -> bool:
        return "ap" in self.fields


def is_wifi(name: object) -> bool:
    """Whether this is the key or column under which a scan nests its readings."""
    return str(name).strip().lower() == "wifi"


def numbered_aps(count: int) -> list[str]:
    """Names for access points that are known only by their column."""
    return [f"WAP{number:03}" for number in range(1, count + 1)]


def split_unit(name: str) -> tuple[str, str]:
    """The bare word and the unit in a column name: "X (m)" gives "x" and "m"."""
    name = name.strip().lower()
    unit = _UNIT.search(name)
    word = re.sub(r"[\W_]", "", name[: unit.start()] if unit else name)
    return word, (unit[1] or unit[2] or "").strip() if unit else ""


def kind_of(name: str) -> Kind:
    if _NUMBERED_AP.fullmatch(name) or as_mac(name):
        return Kind.ACCESS_POINT
    if _NO_NAME.fullmatch(name):
        return Kind.UNNAMED
    word = split_unit(name)[0]
    if word in _FIELD_OF:
        return Kind.FIELD
    is_other = _OTHER_QUANTITY.fullmatch(word) or _OTHER_UNIT.search(name)
    return Kind.OTHER if is_other else Kind.UNCERTAIN


def parse_header(source: str, cells: Sequence[str], aps: Collection[int] = ()) -> Header:
    """Sort the columns by their names. Those in `aps` are access points whatever their name."""
    limits.check(source, len(cells), limits.MAX_COLUMNS, "columns")
    names = find3.as_header([_DBM.sub("", cell.strip()).strip() for cell in cells])
    kinds = np.array(
        [Kind.ACCESS_POINT if i in aps else kind_of(name) for i, name in enumerate(names)], int
    )
    fields = _choose_fields(source, names, np.flatnonzero(kinds == Kind.FIELD).tolist())
    kinds[kinds == Kind.FIELD] = Kind.OTHER
    kinds[list(fields.values())] = Kind.FIELD
    _refuse_twins(source, names, kinds)
    if "ap" in fields and (kinds == Kind.ACCESS_POINT).any():
        raise InputError(
            f"{source} has columns for an access point and its level, and also one for the access "
            f"point {quoted(names[np.argmax(kinds == Kind.ACCESS_POINT)])}. Keep one of the shapes."
        )
    return Header(names, kinds, fields)


def _twins(source: str, names: list[str], first: int, second: int) -> InputError:
    return InputError(
        f"{source}: columns {first + 1} ({quoted(names[first])}) and {second + 1} "
        f"({quoted(names[second])}) name the same thing. Remove or rename one of them."
    )


def _refuse_twins(source: str, names: list[str], kinds: Ints) -> None:
    seen: dict[str, int] = {}
    known: set[str] = set()
    for column in np.flatnonzero(np.isin(kinds, [Kind.ACCESS_POINT, Kind.UNCERTAIN])).tolist():
        name = names[column]
        if (first := seen.setdefault(ap_key(name), column)) != column:
            raise _twins(source, names, first, column)
        # pandas reads a repeated name as "name.1", and saves it so.
        if name.endswith(".1") and name[:-2] in known:
            raise _twins(source, names, names.index(name[:-2]), column)
        if kinds[column] == Kind.ACCESS_POINT:
            known.add(name)


def _choose_fields(source: str, names: list[str], columns: list[int]) -> dict[str, int]:
    words = {column: split_unit(names[column])[0] for column in columns}
    claims: dict[str, list[int]] = {}
    for column, word in words.items():
        claims.setdefault(_FIELD_OF[word], []).append(column)
    if "ap" not in claims and any(word in ("rss", "rssi") for word in words.values()):
        raise InputError(
            f"{source} has a column of levels, but none that says which access point each is "
            "from. Name that column 'ap' or 'bssid'."
        )
    unused = set() if {"ap", "rss"} <= claims.keys() else {"ap", "rss"}
    if "x" in claims or "y" in claims:
        unused |= {"longitude", "latitude"}
    fields = {}
    for field in [field for field in claims if field not in unused]:
        rivals = claims[field]
        if field in ("x", "y", "time", "scan", *LABELS):
            rivals = [column for column in rivals if words[column] == field] or rivals
        if len(rivals) > 1:
            raise _twins(source, names, rivals[0], rivals[1])
        fields[field] = rivals[0]
    return fields
