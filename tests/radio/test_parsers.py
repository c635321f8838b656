import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfix import InputError
from wayfix.radio.output import MAX_OUTPUT_BYTES, parse
from wayfix.radio.readings import NoNetworksError, NoPermissionError, NoRadioError, fresh, levels

A, B = "02:00:00:00:00:ab", "02:00:00:00:00:02"
ESCAPED_A = A.upper().replace(":", "\\:")
ANY_MAC = rb"(?:[0-9A-F]{2}\\:){5}[0-9A-F]{2}|(?:[0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}"

# For some files, one access point and its level.
SAMPLES = {
    "iw/jc__iw-scan0.out": ("00:19:a9:cd:c6:80", -45),
    "iw/jc__iw-scan1.out": None,
    "iwlist/nws__iwlist01_ubuntu1404.txt": None,
    "iwlist/nws__iwlist02_raspi.txt": ("d4:d1:84:50:76:45", -76),
    "nmcli/heatmapper__linux-nmcli-dev-wifi-list.txt": ("fe:dc:ba:09:87:0b", -91),
    "nmcli/nodewifi__scan-01.log": ("31:23:03:1a:9f:1d", -55),
    "netsh/heatmapper__win-netsh-networks-blank-ssid-en.txt": None,
    "netsh/heatmapper__win-netsh-networks-de.txt": None,
    "netsh/heatmapper__win-netsh-networks-en.txt": None,
    "netsh/heatmapper__win-netsh-networks-es.txt": None,
    "netsh/nws__netsh_en_complex01.txt": None,
    "netsh/wifiscan__netsh_sp.txt": ("5e:4c:9b:8e:46:d2", -67.5),
}


def outputs(name):
    """Each scanner's account of A at -61 dBm, under a name of any bytes."""
    escaped = b"".join(b"\\x%02x" % byte if not 32 < byte < 127 else bytes([byte]) for byte in name)
    terse = name.replace(b"\\", b"\\\\").replace(b":", b"\\:")
    mac, escaped_mac = A.encode(), ESCAPED_A.encode()
    return {
        "iw": b"BSS %s(on wlan0)\n\tfreq: 5955.0\n\tsignal: -61.00 dBm\n\tSSID: %s\n"
        % (mac, escaped),
        "iwlist": b'  Cell 01 - Address: %s\n  ESSID:"%s"\n  Quality=49/70  Signal level=-61 dBm\n'
        % (mac, escaped),
        "nmcli": b"%s:65:2437 MHz:%s\n" % (escaped_mac, name.hex().encode()),
        "nmcli default": b"*:%s:%s:Infra:6:130 Mbit/s:65:**:WPA2\n" % (escaped_mac, terse),
        "wpa_cli": b"bssid / frequency / signal level / flags / ssid\n%s\t2437\t-61\t[ESS]\t%s\n"
        % (mac, escaped),
        "netsh": b"SSID 1 : %s\r\n    BSSID 1 : %s\r\n         Signal : 78%%\r\n" % (name, mac),
        "termux": json.dumps([{"bssid": A, "rssi": -61, "ssid": name.decode("latin-1")}]).encode(),
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_a_real_sample_gives_the_readings_that_are_in_it(shared, name):
    output = (shared / "samples" / name).read_bytes()
    found = levels(parse(output))
    lines = [line for line in output.splitlines() if not re.match(rb"\s+(\*|HESSID)", line)]
    listed = {
        mac.replace(b"\\", b"").decode().lower()
        for line in lines
        for mac in re.findall(ANY_MAC, line)[:1]
    }
    assert set(found) == listed
    if name.startswith("iw"):
        printed = re.findall(rb"(?:signal: |Signal level=)(-[\d.]+) dBm", output)
        assert not printed or list(found.values()) == list(map(float, printed))
    if name.startswith("netsh"):
        assert set(found.values()) <= {int(p) / 2 - 100 for p in re.findall(rb": (\d+)%", output)}
    if SAMPLES[name]:
        assert SAMPLES[name] in found.items()
    assert (
        levels(parse(output.decode().replace("\n", "\r\n").replace("\r\r", "\r").encode("utf-16")))
        == found
    )


@given(
    st.binary(max_size=32)
    | st.sampled_from([b"a\nb", b"\\", b"0123", b"Signal level=-3", b": 5%", b"\r", b"[1]"])
)
def test_no_name_loses_a_reading(name):
    for scanner, output in outputs(name).items():
        assert levels(parse(output)) == {A: -61}, scanner


@given(
    st.sampled_from(list(outputs(b"Lab").values())),
    st.integers(0, 90),
    st.integers(0, 20),
    st.binary(max_size=20),
)
def test_no_input_crashes_a_parser(output, start, length, junk):
    for data in (junk, output[:start] + junk + output[start + length :]):
        with suppress(InputError):
            assert all(-127 <= reading.rss_dbm < 0 for reading in parse(data))


def test_nomap_is_honoured():
    for output in outputs(b"Lab_nomap").values():
        with pytest.raises(NoNetworksError):
            parse(output)


def test_the_nmcli_scale_is_inverted_exactly():
    for dbm in range(-100, -39):
        percent = 100 - int(100 * (-40 - dbm) / 60)
        assert levels(parse(f"{ESCAPED_A}:{percent}:2437 MHz:".encode())) == {A: dbm}


@pytest.mark.parametrize(
    ("output", "dbm"),
    [
        (f"Cell 01 - Address: {A}\n Quality:40/100  Signal level:48/100\n", -76),
        (f"{A}\t2437\t208\t\t\n", -48),
        (
            f"IN-USE  BSSID  SSID\n*       {A}  My  net  Infra  6  130 Mbit/s  70  WPA2\n",
            -58,
        ),
        (
            f"   SSID BSSID             RSSI CHANNEL\n  Lab  guest {A} -61  36,+1   Y  DE WPA2\n",
            -61,
        ),
    ],
)
def test_other_layouts_and_scales(output, dbm):
    assert levels(parse(output.encode())) == {A: dbm}


@pytest.mark.parametrize(
    ("signal", "percent", "encoding"),
    [
        ("Signal  :", "70%", "ascii"),
        ("シグナル :", "70%", "cp932"),
        ("シグナル :", "70%", "utf-16"),
        ("Señal :", "70%", "cp850"),
        ("Signal\xa0:", "70\xa0%", "utf-8"),
    ],
)
def test_netsh_in_any_language(signal, percent, encoding):
    text = f"SSID 1 : a\r\nSSID 2 :\r\n BSSID 1 : {A}\r\n {signal} {percent}\r\n Use: 3 (1 %)\r\n"
    assert levels(parse(text.encode(encoding))) == {A: -65}


def test_ages_are_kept_and_stale_readings_can_be_dropped():
    record = "BSS {}\n\tlast seen: 8.3s [boottime]\n\tsignal: -60.00 dBm\n\tlast seen: {} ms ago\n"
    from_iw = parse((record.format(A, 1500) + record.format(B, 28_000)).encode())
    entries = [
        {"bssid": A, "rssi": -60, "timestamp": 90_000_000},
        {"bssid": B, "rssi": -60, "timestamp": 30_000_000},
    ]
    from_termux = parse(json.dumps(entries).encode())
    assert [reading.age_s for reading in from_iw + from_termux] == [1.5, 28, 0, 60]
    assert list(levels(fresh(from_iw))) == list(levels(fresh(from_termux))) == [A]


@pytest.mark.parametrize(
    ("output", "fault", "cure"),
    [
        ("", NoNetworksError, "No networks seen"),
        ("[]", NoNetworksError, "flight mode"),
        ("wlan0     No scan results", NoNetworksError, "No networks seen"),
        ("Function WlanQueryInterface returns error 5:", NoPermissionError, "location permission"),
        ('{"API_ERROR":"Location needs to be enabled"}', NoPermissionError, "Termux:API"),
        (
            "  SSID BSSID             RSSI CHANNEL\n  Lab                   -61  36",
            NoPermissionError,
            "Location Services",
        ),
        ("command failed: Operation not permitted (-1)", NoPermissionError, "nmcli"),
        ("command failed: Network is down (-100)", NoRadioError, "Switch Wi-Fi on"),
        ("Dear diary", InputError, "known scanner"),
        (" " * (MAX_OUTPUT_BYTES + 1), InputError, "8 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_failure_has_its_cure(output, fault, cure):
    with pytest.raises(fault, match=cure):
        parse(output.encode())
