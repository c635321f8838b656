"""Live scans, through stand-ins that print real scanners' output."""

import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from wayfix.presence import learning
from wayfix.radio.readings import NoNetworksError, NoPermissionError, NoRadioError, levels
from wayfix.radio.scanners import scan

A = "02:00:00:00:00:01"
TERSE = "printf '%s\\n' '02\\:00\\:00\\:00\\:00\\:01:65:2437 MHz:4C6162'"


@pytest.mark.parametrize(
    ("program", "sample", "count"),
    [
        ("nmcli", "nmcli/nodewifi__scan-01.log", 13),
        ("iw", "iw/jc__iw-scan0.out", 2),
        ("iwlist", "iwlist/nws__iwlist02_raspi.txt", 3),
        ("netsh", "netsh/heatmapper__win-netsh-networks-de.txt", 9),
    ],
)
def test_whichever_scanner_is_there_is_used(stand_in, shared, program, sample, count):
    stand_in(program, f"cat '{shared / 'samples' / sample}'")
    assert len(scan()) == count


def test_a_live_scan_leaves_out_cached_readings(stand_in):
    record = "BSS 02:00:00:00:00:0{}\\n\\tsignal: -60.00 dBm\\n\\tlast seen: {} ms ago\\n"
    stand_in("iw", f"printf '{record.format(1, 200)}{record.format(2, 25_000)}'")
    assert levels(scan()) == {A: -60}


def test_termux_and_wpa_cli(stand_in):
    stand_in("wpa_cli", f"[ $1 = scan_results ] && printf '{A}\\t2437\\t-70\\t[ESS]\\t\\n'")
    assert levels(scan()) == {A: -70}
    stand_in("termux-wifi-scaninfo", f"""echo '[{{"bssid": "{A}", "rssi": -50}}]'""")
    assert levels(scan()) == {A: -50}


def test_nmcli_is_made_to_scan_afresh_and_its_repeats_count_once(stand_in, monkeypatch, caplog):
    calls = stand_in("nmcli", TERSE)
    monkeypatch.setattr(learning, "INTERVAL_S", 0)
    assert [wifi for wifi, _ in learning.distinct_scans(8, lambda fraction: None)] == [{A: -61}]
    assert all(call.endswith("--rescan yes") for call in calls.read_text().splitlines())
    assert "cached scan" in caplog.text


def test_without_root_iw_reads_its_cache(stand_in):
    calls = stand_in(
        "iw",
        f"""case "$*" in
        dev) printf 'phy#0\\n\\tInterface wlp2s0\\n';;
        *dump) printf 'BSS {A}(on wlp2s0)\\n\\tsignal: -44.00 dBm\\n';;
        *) echo 'command failed: Operation not permitted (-1)' >&2; exit 255;;
        esac""",
    )
    assert levels(scan()) == {A: -44}
    assert calls.read_text().splitlines()[-1] == "dev wlp2s0 scan dump"


def test_no_radio_no_permission_and_no_networks_are_told_apart(stand_in):
    with pytest.raises(NoRadioError, match="no program to scan with"):
        scan()
    stand_in("nmcli", "")
    with pytest.raises(NoNetworksError):
        scan()
    stand_in("nmcli", "[ $1 = radio ] && echo disabled")
    with pytest.raises(NoRadioError, match="Switch Wi-Fi on"):
        scan()
    stand_in("netsh", "echo 'start ms-settings:privacy-location'; exit 1")
    with pytest.raises(NoPermissionError, match="Location"):
        scan()


def test_macos(stand_in, monkeypatch):
    def hearing(bssid):
        network = SimpleNamespace(bssid=lambda: bssid, ssid=lambda: None, rssiValue=lambda: -58)
        interface = SimpleNamespace(
            powerOn=lambda: True, scanForNetworksWithName_error_=lambda *_: ([network], None)
        )
        client = SimpleNamespace(
            sharedWiFiClient=lambda: SimpleNamespace(interface=lambda: interface)
        )
        module = SimpleNamespace(CWWiFiClient=client, __spec__=ModuleSpec("CoreWLAN", None))
        monkeypatch.setitem(sys.modules, "CoreWLAN", module)

    hearing("2:0:0:0:0:1")
    assert levels(scan()) == {A: -58}
    hearing(None)
    with pytest.raises(NoPermissionError, match="Location Services"):
        scan()
