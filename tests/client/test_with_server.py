"""The client, and the manual's shell line, against a real server."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from support.needs import program
from support.waiting import until

MANUAL = Path(__file__).parents[2] / "docs" / "devices.md"


@pytest.fixture(scope="module")
def server(serve_module, office_model, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "office.wayfix"
    office_model.save(file)
    return serve_module(file)


@pytest.fixture
def wifi(office_survey):
    return office_survey.as_dict(0)


@pytest.fixture
def scanner(tmp_path, wifi):
    """Variables for a PATH on which a stand-in `termux-wifi-scaninfo` prints a file; that file."""
    file = tmp_path / "networks.json"
    file.write_text(json.dumps([{"bssid": ap, "rssi": int(dbm)} for ap, dbm in wifi.items()]))
    (tmp_path / "termux-wifi-scaninfo").write_text(f"#!/bin/sh\ncat '{file}'\n")
    (tmp_path / "termux-wifi-scaninfo").chmod(0o755)
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}", "no_proxy": "*"}, file


def silence(networks):
    """In one step, as the stand-in may be reading the file."""
    (empty := networks.with_suffix(".new")).write_text("[]")
    empty.replace(networks)


def url_of(server, way, site="default"):
    return (
        f"{server.url}/v1/sites/{site}"
        if way == "http"
        else "udp://{}:{}/".format(*server.udp) + site
    )


def history(server, device, site="default"):
    return server.admin.get(f"/v1/sites/{site}/history?device={device}").raise_for_status().json()


@pytest.mark.parametrize("way", ["http", "udp"])
def test_scans_taken_offline_arrive_later_in_order(server, computer, way, wifi, office_model):
    url, token = url_of(server, way), server.token("default", "device", way)
    times_s = [round(time.time()) - 7200 + n for n in range(60)]
    server.stop()
    try:
        scans = [{"wifi": wifi, "time": time_s} for time_s in times_s]
        fixes, messages = computer.send(url, token, scans, status=75)
    finally:
        server.start()
    assert (fixes, messages.count("Cannot reach")) == ([], 1)
    fixes, _ = computer.send(url, token, [{"wifi": wifi}])
    assert [fix["room"] for fix in fixes] == [office_model.locate_one(wifi).room] * 61
    assert [seen["time"] for seen in history(server, way)][:-1] == times_s


@pytest.mark.parametrize("way", ["http", "udp"])
def test_a_survey_and_a_refused_token(server, computer, way):
    site = f"My {way}"
    url, spot = url_of(server, way, site), ("--at", "-1.5,2", "--floor", "B1", "--room", "Küche")
    computer.send(url, server.token(site, "device"), [-41], *spot, status=1)
    answers, _ = computer.send(url, server.token(site, "surveyor"), [-42], *spot)
    assert [answer["stored"] for answer in answers] == [True, True]
    rows = server.admin.get(f"/v1/sites/{site}/survey").text.splitlines()[1:]
    assert len(rows) == 2
    assert all(re.match(r"-1\.5,2(\.0)?,B1,.*Küche", row) for row in rows)


@pytest.mark.parametrize("labels", [(), ("--room", "hall")])
def test_a_scan_whose_reply_is_lost_is_stored_once(server, computer, labels):
    site = f"lossy{len(labels)}"
    token = server.token(site, "surveyor")
    with (
        socket.socket(type=socket.SOCK_DGRAM) as front,
        socket.socket(type=socket.SOCK_DGRAM) as back,
    ):
        front.bind(("127.0.0.1", 0))
        back.connect(server.udp)

        def relay():
            for is_lost in (True, False):
                request, sender = front.recvfrom(9999)
                back.send(request)
                if (reply := back.recv(9999)) and not is_lost:
                    front.sendto(reply, sender)

        threading.Thread(target=relay, daemon=True).start()
        url = f"udp://127.0.0.1:{front.getsockname()[1]}/{site}"
        assert len(computer.send(url, token, [-41], "--device", "a", *labels)[0]) == 1
    n_surveyed = server.admin.get(f"/v1/sites/{site}").json()["survey_scans"]
    assert n_surveyed + len(history(server, "a", site)) == 1


def test_a_running_client_rides_out_an_outage_and_a_sleeping_radio(server, computer, scanner):
    variables, networks = scanner
    computer.env |= variables
    token = server.token("default", "device")
    process = computer.start(server.url, token, "--device", "Laptop", "--every", "0.2")
    try:
        assert "within" in process.stdout.readline()
        server.kill()
        assert "Scans are kept" in process.stderr.readline()
        silence(networks)
        server.start()
        back_s = time.time()
        assert any("answers again" in line for line in process.stderr)
        assert any(not s["heard"] and s["time"] < back_s for s in history(server, "laptop"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    finally:
        process.kill()


def test_the_termux_line_of_the_manual(server, scanner, wifi, office_model):
    variables, networks = scanner
    program("jq"), program("curl")
    [line] = re.findall(r"^while sleep .*", MANUAL.read_text(), re.MULTILINE)
    token = server.token("default", "device", "phone")
    shell = subprocess.Popen(
        [
            "sh",
            "-c",
            line.replace("URL", server.url).replace("SITE", "default").replace("TOKEN", token),
        ],
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        first = until(lambda: history(server, "phone"))[0]
        silence(networks)
        second = until(lambda: [s for s in history(server, "phone") if not s["heard"]])[0]
    finally:
        os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
    assert (first["room"], first["heard"]) == (office_model.locate_one(wifi).room, len(wifi))
    assert (second["known"], second["heard"]) == (False, 0)
