"""One parser per scanner. Each takes any text, and finds the readings of its own format in it."""

import json
import re
from collections.abc import Callable, Iterator

from wayfix.radio.readings import Reading

MAC = r"(?:[0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}"
NUMBER = r"-?[0-9]{1,9}(?:\.[0-9]{1,9})?"

# nmcli escapes colons and backslashes and nothing else, so a name may run over several lines.
_BSSID = r"(?P<bssid>(?:[0-9A-Fa-f]{2}\\:){5}[0-9A-Fa-f]{2})"
_SSID = r"(?P<ssid>(?:[^:\\]|\\[:\\]){0,128})"
_MODE_CHANNEL_RATE = r"[^:\n]{0,20}:[0-9]+:[0-9]+ [^:\n]{0,20}"
_PERCENT = r"(?P<percent>[0-9]{1,3})"
NMCLI_FIELDS = "BSSID,SIGNAL,FREQ,SSID-HEX"
NMCLI_LAYOUTS = (
    rf"^{_BSSID}:{_PERCENT}(?::[0-9]+ [^:\n]*(?::(?P<hex>(?:[0-9A-Fa-f]{{2}})*))?)?$",
    rf"^[ *]?:{_BSSID}:{_SSID}:{_MODE_CHANNEL_RATE}:{_PERCENT}(?=:|$)",  # The default columns.
    rf"^(?:yes|no):{_SSID}:{_BSSID}:{_MODE_CHANNEL_RATE}:{_PERCENT}(?=:|$)",
    # The table that it prints without -t.
    rf"^[ *]{{0,12}}(?P<bssid>{MAC})  (?P<ssid>.{{0,128}})  "
    rf"(?:Infra|Mesh|Ad-Hoc) +[0-9]+ +[0-9]+ \S+ +{_PERCENT}\b",
)


def nmcli(text: str) -> Iterator[Reading]:
    for layout in NMCLI_LAYOUTS:
        for match in re.finditer(layout, text, re.MULTILINE):
            fields = match.groupdict(default="")
            ssid = fields.get("ssid") or bytes.fromhex(fields.get("hex", "")).decode("latin-1")
            # The exact inverse of NetworkManager's scale, on which 0 to 100 is -100 to -40 dBm.
            rss_dbm = -40 - (3 * (100 - int(fields["percent"])) + 4) // 5
            yield Reading(fields["bssid"].replace("\\", ""), rss_dbm, ssid=ssid)


def iw(text: str) -> Iterator[Reading]:
    for bssid, record in _records(rf"^BSS ({MAC})", text):
        if signal := _find(rf"^[ \t]+signal: ({NUMBER}(?: dBm|/100))", record):
            age_ms = _find(rf"^[ \t]+last seen: ({NUMBER}) ms ago", record)
            yield Reading(
                bssid, _level_dbm(signal), _seconds(age_ms), _find(r"^[ \t]+SSID: (.*)", record)
            )


def iwlist(text: str) -> Iterator[Reading]:
    for bssid, record in _records(rf"^[ \t]*Cell [0-9]+ - Address: ({MAC})", text):
        # Anchored, since a name may hold these very words.
        line = rf"^[ \t]*(?:Quality\S* +)?Signal level[=:] ?({NUMBER}(?:/100)?)"
        if signal := _find(line, record):
            age_ms = _find(rf"^[ \t]*Extra: ?Last beacon: ({NUMBER})ms ago", record)
            yield Reading(
                bssid, _level_dbm(signal), _seconds(age_ms), _find(r'^[ \t]*ESSID:"(.*)"', record)
            )


def wpa_cli(text: str) -> Iterator[Reading]:
    row = rf"^({MAC})\t[0-9]+\t({NUMBER})\t[^\t\n]*(?:\t(.*))?$"
    for bssid, signal, ssid in re.findall(row, text, re.MULTILINE):
        yield Reading(bssid, _level_dbm(signal), ssid=ssid)


def netsh(text: str) -> Iterator[Reading]:
    """By shape alone, since every label but SSID and BSSID is translated."""
    for ssid, network in _records(r"^SSID [0-9]+[^:\n]*:(.*)", "SSID 0:\n" + text):
        for bssid, record in _records(rf"^[ \t]*BSSID [0-9]+[^:\n]*: *({MAC})", network):
            if percent := _find(r"^[^:\n]*: *([0-9]{1,3})[^0-9(\n]{0,3}%[ \t]*$", record):
                yield Reading(bssid, _level_dbm(f"{percent}/100"), ssid=ssid)


def airport(text: str) -> Iterator[Reading]:
    for ssid, bssid, rss_dbm in re.findall(
        rf"^(.{{0,128}}) ({MAC}) (-[0-9]{{1,3}}) +[0-9]", text, re.MULTILINE
    ):
        yield Reading(bssid, float(rss_dbm), ssid=ssid)


def termux(text: str) -> Iterator[Reading]:
    """Its clock counts from boot, so ages count back from the newest entry."""
    try:
        entries = json.loads(text[text.index("[") :], strict=False, parse_int=float)
    except (ValueError, RecursionError):
        return
    entries = [e for e in entries if isinstance(e, dict) and isinstance(e.get("rssi"), float)]
    times_us = [e["timestamp"] if isinstance(e.get("timestamp"), float) else None for e in entries]
    newest_us = max(filter(None, times_us), default=0)
    for entry, time_us in zip(entries, times_us, strict=True):
        age_s = (newest_us - time_us) / 1e6 if time_us else None
        yield Reading(str(entry.get("bssid")), entry["rssi"], age_s, str(entry.get("ssid")))


PARSERS: tuple[Callable[[str], Iterator[Reading]], ...] = (
    nmcli,
    iw,
    iwlist,
    wpa_cli,
    netsh,
    termux,
    airport,
)


def _records(start: str, text: str) -> Iterator[tuple[str, str]]:
    """What the pattern's one group holds, and the text from there to its next match."""
    pieces = re.split(start, text, flags=re.MULTILINE)
    return zip(pieces[1::2], pieces[2::2], strict=True)


def _find(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else ""


def _seconds(milliseconds: str) -> float | None:
    return float(milliseconds) / 1000 if milliseconds else None


def _level_dbm(signal: str) -> float:
    """dBm; or a percentage, 0 to 100 for -100 to -50 dBm; or an old driver's unsigned byte."""
    value = float(re.split("[ /]", signal)[0])
    if value > 110:
        return value - 256
    return value / 2 - 100 if value > 0 or signal.endswith("/100") else value
