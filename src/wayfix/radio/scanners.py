"""Live scans, through whichever scanner this system has and lets us use."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec

from wayfix.core.errors import InputError
from wayfix.radio.output import MACOS_PERMISSION, RADIO_OFF, parse
from wayfix.radio.parsers import NMCLI_FIELDS
from wayfix.radio.readings import (
    NoNetworksError,
    NoPermissionError,
    NoRadioError,
    Reading,
    fresh,
    usable,
)

TIMEOUT_S = 30
SYSTEM_FOLDERS = "/usr/sbin:/sbin"  # Debian keeps iw and wpa_cli off an ordinary user's PATH.
SWEEP_S = 4  # wpa_cli returns before the scan is done.


def scan() -> list[Reading]:
    """What the radio hears now.

    Raises `NoNetworksError`, `NoPermissionError` or `NoRadioError`, each with its cure.
    """
    faults: list[InputError] = []
    for scanner in _available():
        try:
            return fresh(scanner())
        except InputError as fault:
            faults.append(fault)
    for kind in (NoPermissionError, NoNetworksError, NoRadioError, InputError):
        for found in faults:
            if isinstance(found, kind):
                raise found
    raise NoRadioError(
        "Found no program to scan with. Install NetworkManager (nmcli) or iw on Linux, or "
        "termux-api and the Termux:API app on Android. Saved output can be read with --from FILE."
    )


def _available() -> Iterator[Callable[[], list[Reading]]]:
    """Those that can start a scan without root come first."""
    if find_spec("CoreWLAN"):
        yield _core_wlan
    programs = {
        "termux-wifi-scaninfo": lambda: parse(_run("termux-wifi-scaninfo")),
        "netsh": lambda: parse(_run("netsh", "wlan", "show", "networks", "mode=bssid")),
        "nmcli": _nmcli,
        "wpa_cli": _wpa_cli,
        "iw": _iw,
        "iwlist": lambda: parse(_run("iwlist", "scan")),
    }
    yield from (scanner for program, scanner in programs.items() if _path(program))


def _nmcli() -> list[Reading]:
    listing = ("nmcli", "-t", "-f", NMCLI_FIELDS, "device", "wifi", "list", "--rescan")
    try:
        return parse(_run(*listing, "yes"))
    except NoPermissionError:  # Outside a local login, only the cache may be read.
        return parse(_run(*listing, "no"))
    except NoNetworksError:
        devices = _run("nmcli", "-t", "-f", "TYPE", "device").split()
        if (devices and b"wifi" not in devices) or b"disabled" in _run("nmcli", "radio", "wifi"):
            raise NoRadioError(RADIO_OFF) from None
        raise


def _wpa_cli() -> list[Reading]:
    if re.search(rb"^OK|BUSY", _run("wpa_cli", "scan"), re.MULTILINE):
        time.sleep(SWEEP_S)
    return parse(_run("wpa_cli", "scan_results"))


def _iw() -> list[Reading]:
    listed = re.search(rb"^\s*Interface (\S+)", _run("iw", "dev"), re.MULTILINE)
    command = ("iw", "dev", os.fsdecode(listed[1]) if listed else "wlan0", "scan")
    try:
        return parse(_run(*command))
    except InputError as refusal:  # Starting a scan takes a privilege, and reading the cache none.
        try:
            return parse(_run(*command, "dump"))
        except InputError:
            raise refusal from None


def _core_wlan() -> list[Reading]:
    import CoreWLAN

    interface = CoreWLAN.CWWiFiClient.sharedWiFiClient().interface()
    if interface is None or not interface.powerOn():
        raise NoRadioError(RADIO_OFF)
    networks, _ = interface.scanForNetworksWithName_error_(None, None)
    if networks and not any(network.bssid() for network in networks):
        raise NoPermissionError(MACOS_PERMISSION)
    readings = usable(
        Reading(n.bssid() or "", n.rssiValue(), ssid=n.ssid() or "") for n in networks or ()
    )
    if not readings:
        raise NoNetworksError
    return readings


def _path(program: str) -> str | None:
    return shutil.which(program) or shutil.which(program, path=SYSTEM_FOLDERS)


def _run(program: str, *arguments: str) -> bytes:
    """What it printed, complaints last."""
    try:
        done = subprocess.run(
            [_path(program) or program, *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            env=os.environ | {"LC_ALL": "C"},
            timeout=TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        cure = " Install the Termux:API app." * program.startswith("termux")
        raise NoRadioError(f"{program} gave no answer in {TIMEOUT_S} s.{cure}") from None
    return done.stdout + b"\n" + done.stderr
