"""From the bytes that any scanner printed to its readings, or to why there are none."""

import re

from wayfix.core.errors import InputError
from wayfix.radio.parsers import NMCLI_FIELDS, PARSERS
from wayfix.radio.readings import NoNetworksError, NoPermissionError, NoRadioError, Reading, usable

MAX_OUTPUT_BYTES = 8 << 20  # Thousands of networks in the wordiest format.

MACOS_PERMISSION = (
    "macOS hides the access points' addresses. Allow your terminal, and Python if it is listed, "
    "under System Settings > Privacy & Security > Location Services."
)
RADIO_OFF = "There is no Wi-Fi adapter, or it is off. Switch Wi-Fi on and flight mode off."
# The addresses of Windows' settings pages and the numbers of errors are the same in any language.
FAULTS = (
    (
        r"ms-settings:privacy-location|(?:error|WlanQueryInterface|WlanGet\w+)\D{0,40}\b5\b",
        NoPermissionError,
        "Windows needs the location permission to list networks. Switch on Location services and "
        "'Let desktop apps access your location' under Settings > Privacy & security > Location.",
    ),
    (
        r"API_ERROR|\"error\" *:",
        NoPermissionError,
        "Android refused the scan. Switch Location on, and give Termux:API that permission.",
    ),
    (
        r"SSID +BSSID +RSSI[^\n]*\n.*\S|airport command line tool is deprecated",
        NoPermissionError,
        MACOS_PERMISSION,
    ),
    (
        r"not permitted|permission denied|not authori[sz]ed|insufficient privileges",
        NoPermissionError,
        "This user may not scan. Use NetworkManager's nmcli from a local login, join the netdev "
        "group for wpa_cli, or give iw the capability CAP_NET_ADMIN.",
    ),
    (
        r"no such device|network is down|doesn't support scanning|rf-?kill|no wi-?fi device|"
        r"no wireless interface|powered down|wlansvc|nl80211 not found|is not running|"
        r"(?:failed to|could not) connect to",
        NoRadioError,
        RADIO_OFF,
    ),
)
EMPTY_LISTS = (
    r"\A\s*(?:\[\s*\]\s*)?\Z|No scan results|bssid / frequency|IN-USE|^SSID \d|"
    r"\b0 (?:[Nn]et[wz]|re[dt]|r.{1,2}seau)"
)


def parse(output: bytes) -> list[Reading]:
    """The readings in the output of nmcli, iw, iwlist, wpa_cli, netsh, airport or Termux."""
    if len(output) > MAX_OUTPUT_BYTES:
        raise InputError(f"A scanner's output may be {MAX_OUTPUT_BYTES >> 20} MiB at most.")
    # All that matters is ASCII, so this reads any code page and UTF-16, and any name.
    text = output.replace(b"\0", b"").decode("latin-1").replace("\r\n", "\n").lstrip("ï»¿ÿþ")
    found = max((list(parser(text)) for parser in PARSERS), key=len)
    if readings := usable(found):
        return readings
    if not found:
        for pattern, fault, message in FAULTS:
            if re.search(pattern, text, re.IGNORECASE):
                raise fault(message)
    if found or re.search(EMPTY_LISTS, text, re.MULTILINE):
        raise NoNetworksError
    first_line = text.strip().partition("\n")[0][:60]
    raise InputError(
        f"{first_line!r} is not the start of a known scanner's output. Save that of `nmcli -t -f "
        f"{NMCLI_FIELDS} device wifi list`, iw, iwlist, wpa_cli, netsh or termux-wifi-scaninfo."
    )
