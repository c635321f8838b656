"""What a scanner says about one network, and the ways in which a scan can fail."""

from collections.abc import Iterable
from typing import NamedTuple

from wayfix.core.errors import InputError
from wayfix.core.names import as_mac
from wayfix.core.readings import WEAKEST_DBM

MAX_EXTRA_AGE_S = 10.0  # One sweep of all channels takes a few seconds; older entries are cached.
OPT_OUT = "_nomap"
NO_ADDRESSES = {"00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff"}


class Reading(NamedTuple):
    """The network's name only serves to honour an opt-out; it is never stored or shown."""

    bssid: str
    rss_dbm: float
    age_s: float | None = None
    ssid: str = ""


class NoRadioError(InputError):
    """There is no Wi-Fi adapter, it is off, or no program can drive it."""


class NoPermissionError(InputError):
    """The system will not tell us what the radio hears."""


class NoNetworksError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "No networks seen. Wi-Fi may be off, in flight mode or still starting, or no access "
            "point is in range; check that the system's own list of networks shows some."
        )


def usable(readings: Iterable[Reading]) -> list[Reading]:
    """One reading per true address, the strongest, without the networks that opted out."""
    best: dict[str, Reading] = {}
    for reading in readings:
        bssid = as_mac(reading.bssid)
        is_real = bssid and bssid not in NO_ADDRESSES and WEAKEST_DBM <= reading.rss_dbm < 0
        if bssid and is_real and not reading.ssid.rstrip().lower().endswith(OPT_OUT):
            found = reading._replace(bssid=bssid)
            best[bssid] = max(best.get(bssid, found), found, key=lambda r: r.rss_dbm)
    return list(best.values())


def fresh(readings: list[Reading]) -> list[Reading]:
    """Without those that are much older than the newest."""
    newest_s = min((r.age_s for r in readings if r.age_s is not None), default=0)
    return [r for r in readings if r.age_s is None or r.age_s - newest_s <= MAX_EXTRA_AGE_S]


def levels(readings: Iterable[Reading]) -> dict[str, float]:
    return {reading.bssid: reading.rss_dbm for reading in readings}
