"""The UDP adapter, over a real socket. The site is simulated."""

import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayfix.server.udp import _packed


@pytest.fixture(scope="module")
def server(serve_module, office_file):
    return serve_module(office_file)


@pytest.fixture
def send(server):
    """Sends datagrams, and gives the first reply."""

    def exchange(*messages):
        for message in messages:
            data = message if isinstance(message, bytes) else json.dumps(message).encode()
            client.sendto(data, server.udp)
        reply = client.recv(65536)
        assert len(reply) <= len(data)
        return json.loads(reply)

    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(60)
        yield exchange


def test_the_reply_is_the_fix_with_its_id(server, send, office_scans):
    token, wifi = server.token("default", "device"), office_scans.as_dict(0)
    reply = send({"site": "default", "token": token, "id": "a1", "device": "udp", "wifi": wifi})
    fix = server.client(token).post("/v1/sites/default/locate", json={"wifi": wifi}).json()
    assert reply == {"id": "a1", **fix}
    assert server.admin.get("/v1/sites/default/devices/udp").json()["x"] == fix["x"]


def test_one_reading_still_gets_its_fix(server, send, office_scans):
    ap = max(office_scans.as_dict(0).items(), key=lambda item: item[1])[0]
    token = server.token("default", "device")
    assert send({"site": "default", "token": token, "device": "d", "wifi": {ap: -50}})["known"]


def test_without_a_valid_token_nothing_comes_back(server, send):
    scan = {"site": "default", "wifi": {"a": -50}}
    junk = [
        b"",
        b"\xff",
        b"[]",
        b"[" * 9999,
        scan,
        scan | {"token": 5},
        scan | {"token": "wf_" + "0" * 40},
    ]
    assert send(*junk, scan | {"token": server.token("default", "device"), "id": 7})["id"] == 7


def test_a_resent_survey_datagram_is_stored_once(server, send):
    scan = {
        "site": "udp",
        "token": server.token("udp", "surveyor"),
        "room": "a",
        "wifi": {"a": -50},
    }
    for number in (1, 1, 2, 1):
        assert send(scan | {"id": number}) == {"id": number, "stored": True}
    assert server.admin.get("/v1/sites/udp").json()["survey_scans"] == 2
    assert send(scan | {"token": server.token("udp", "device")})["status"] == 403
    assert send(scan | {"site": "default"})["status"] == 403
    assert "wifi.a" in send(scan | {"wifi": {"a": float("nan")}})["error"]


@given(st.integers() | st.text() | st.lists(st.integers()), st.text(), st.integers(0, 300))
def test_no_reply_outgrows_its_request(given_id, text, max_bytes):
    for reply in ({"room": text, "x": None, "note": None}, {"error": text, "status": 422}):
        assert len(_packed(given_id, reply, max_bytes) or b"") <= max_bytes
