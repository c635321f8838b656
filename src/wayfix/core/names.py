"""How access points and labels are spelled."""

import re
from functools import lru_cache

# Six octets with one separator (macOS drops leading zeros), or twelve digits grouped in any way.
_OCTETS = re.compile(r"[0-9a-f]{1,2}([:\-._ ])(?:[0-9a-f]{1,2}\1){4}[0-9a-f]{1,2}")
_DIGITS = re.compile(r"(?:[0-9a-f]{2}[:\-._ ]?){5}[0-9a-f]{2}")


def as_mac(name: str) -> str | None:
    """The name as a lower-case MAC address with colons, if it is one."""
    text = name.strip().lower()
    if match := _OCTETS.fullmatch(text):
        return ":".join(octet.zfill(2) for octet in text.split(match[1]))
    if _DIGITS.fullmatch(text):
        return ":".join(re.findall("[0-9a-f]{2}", text))
    return None


@lru_cache(maxsize=65536, typed=True)
def ap_id(name: object) -> str:
    """The spelling under which an access point is stored and shown."""
    return as_mac(str(name)) or str(name).strip()


@lru_cache(maxsize=65536, typed=True)
def ap_key(name: object) -> str:
    """Two names mean the same access point when their keys are equal."""
    return ap_id(name).casefold()


def as_label(value: object) -> str | None:
    """A floor, building, room, device or visit as text. The number 3.0 is the label "3"."""
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip() or None


def floor_name(building: str | None, floor: str | None) -> str:
    """Such as "building B, floor 2"; empty without either label."""
    words = building and f"building {building}", floor and f"floor {floor}"
    return ", ".join(filter(None, words))


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts "room 2" before "room 10"."""
    return [
        int(piece) if index % 2 else piece.casefold()
        for index, piece in enumerate(re.split(r"([0-9]{1,18})", name))
    ]


def printable(text: str) -> str:
    """Users' text without the characters that would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)
