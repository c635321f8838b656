"""The client against stand-ins for what lies between it and a server: proxies, portals, loss."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from wayfix import InputError
from wayfix.cli import main
from wayfix.client import outbox
from wayfix.client.destination import Destination

TOKEN = "wf_" + "5a" * 20


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        scans = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.paths.append(self.path)
        status, answer = self.server.fault(self.path, scans) or (200, None)
        if answer is None:
            self.server.taken += [scan["wifi"]["hall-ap"] for scan in scans]
            answer = {"stored": 1} if "survey" in self.path else [{"known": False}] * len(scans)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def web():
    """Takes scans, unless `fault(path, scans)` gives a status and a body."""
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.paths, server.taken, server.fault = [], [], lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "body", "exit_status", "words"),
    [
        (200, b"<html>Welcome to our hotel</html>", 75, "not as a wayfix server"),
        (200, [], 75, "not as a wayfix server"),
        (400, b"Plain HTTP was sent to an HTTPS port", 75, "not as a wayfix server"),
        (302, b"", 75, "redirects"),
        (307, b"", 75, "redirects"),
        (503, {"error": "The disk is full."}, 75, "The disk is full."),
        (401, {"error": "Wrong token.\x1b[2J"}, 1, "Wrong token."),
    ],
)
def test_a_scan_outlives_any_answer_that_does_not_blame_it(
    computer, web, status, body, exit_status, words
):
    web.fault = lambda *_: (status, body)
    _, messages = computer.send(web.url, TOKEN, [-41], status=exit_status)
    assert words in messages
    assert "\x1b" not in messages
    assert web.paths == ["/v1/sites/default/locate"]
    web.fault = lambda *_: None
    computer.send(web.url, "another-token", [-42])
    assert web.taken == [-41, -42]


def test_one_bad_scan_in_a_backlog_is_dropped_alone(computer, web):
    web.fault = lambda *_: (503, {"error": "Down."})
    computer.send(web.url, TOKEN, range(-50, -43), status=75)
    web.fault = lambda _, scans: "-47.0" in str(scans) and (422, {"error": "Bad wifi."})
    _, messages = computer.send(web.url, TOKEN, [-43], status=1)
    assert messages.count("Bad wifi.") == 1
    computer.send(web.url, TOKEN, [-42])
    assert web.taken == [-50, -49, -48, -46, -45, -44, -43, -42]


@pytest.mark.parametrize("refusal", [(413, b"<html>Too large</html>"), (429, {"error": "Slow."})])
def test_a_backlog_goes_in_smaller_batches_if_it_must(computer, web, refusal):
    web.fault = lambda *_: (503, {"error": "Down."})
    computer.send(web.url, TOKEN, [-44, -43, -42], status=75)
    web.fault = lambda _, scans: len(scans) > 2 and refusal
    computer.send(web.url, TOKEN, [-41])
    assert web.taken == [-44, -43, -42, -41]


def test_kept_survey_scans_do_not_block_a_token_that_may_only_locate(computer, web):
    web.fault = lambda path, _: "survey" in path and (403, {"error": "Not a surveyor."})
    computer.send(web.url, TOKEN, [-41], "--room", "hall", status=1)
    assert "wait for another token" in computer.send(web.url, TOKEN, [-42])[1]
    web.fault = lambda *_: None
    computer.send(web.url, TOKEN, [-43])
    assert web.taken == [-42, -41, -43]


def test_kept_scans_are_private_and_go_only_where_they_were_meant_to(computer, web):
    web.fault = lambda *_: (503, {"error": "Down."})
    computer.send(f"{web.url}/v1/sites/Home", TOKEN, [-41], "--device", "Pixel", status=75)
    [file] = computer.home.rglob("*.db")
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert b"hall-ap" in file.read_bytes()
    assert TOKEN.encode() not in file.read_bytes()
    web.fault = lambda *_: None
    computer.send(f"{web.url}/v1/sites/work", TOKEN, [-42], "--device", "pixel")
    computer.send(f"{web.url}/v1/sites/home/", TOKEN, [-43], "--device", "pixel")
    assert web.taken == [-42, -41, -43]
    assert b"hall-ap" not in file.read_bytes()


def test_a_full_outbox_drops_its_oldest_scans_but_no_survey_scan(tmp_path, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_BYTES", 3 * len('{"n":0}'))
    with outbox.opened(tmp_path / "outbox" / "a.db") as kept:
        kept.add("survey", {"n": 0})
        assert [kept.add("locate", {"n": n}) for n in (1, 2, 3)] == [0, 0, 1]
        assert list(kept.oldest("locate", 9).values()) == [{"n": 2}, {"n": 3}]
        kept.add("survey", {"n": 4})
        kept.add("survey", {"n": 5})
        with pytest.raises(InputError, match="survey scans wait"):
            kept.add("survey", {"n": 6})
        assert [scan["n"] for scan in kept.oldest("survey", 9).values()] == [0, 4, 5]


def test_a_datagram_is_resent_unchanged_and_only_its_own_reply_counts(computer):
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        peer.settimeout(60)
        url = f"udp://127.0.0.1:{peer.getsockname()[1]}/home"
        process = computer.start(url, TOKEN, "--from", "-")
        process.stdin.write('{"wifi": {"hall-ap": -41}}\n')
        process.stdin.close()
        first, sender = peer.recvfrom(9999)
        for noise in (b"\xff", b"[]", b'{"id": "stale", "known": true, "room": "attic"}'):
            peer.sendto(noise, sender)
        assert peer.recv(9999) == first
        fix = {"known": True, "room": "hall\x1b", "floor": "2", "x": 1, "y": 0, "radius": 2.52}
        peer.sendto(json.dumps(fix | {"id": json.loads(first)["id"]}).encode(), sender)
        assert process.stdout.read().endswith("  hall�, floor 2, x 1.0 m, y 0.0 m, within 2.5 m\n")
        assert process.wait() == 0


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("http://Host", ("http", "host", 80, "", "default")),
        ("https://host/indoors/", ("https", "host", 443, "/indoors", "default")),
        ("https://host:1/a/b/v1/sites/My%20home", ("https", "host", 1, "/a/b", "My home")),
        ("http://[::1]:8070/v1/sites/My home/locate", ("http", "::1", 8070, "", "My home")),
        ("udp://host:8071/home", ("udp", "host", 8071, "", "home")),
        ("udp://host:8071", ("udp", "host", 8071, "", "default")),
    ],
)
def test_urls(url, parts):
    assert Destination.parse(url) == parts


@pytest.mark.parametrize(
    "url",
    [
        *("", "host:8070", "ftp://host:21", "http://", "http://a b", "http://host:99999"),
        *("http://[", "http://a..b", "udp://host/home", "udp://host:1/a/b", "http://host/v1/sites"),
        *("http://me:secret@host", "http://host/#signin=secret", "http://host?token=secret"),
    ],
)
def test_a_bad_url_gets_the_right_forms_and_is_not_repeated(url):
    with pytest.raises(InputError, match="udp://HOST:PORT/SITE") as caught:
        Destination.parse(url)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["--token", ""], "WAYFIX_TOKEN"),
        (["--token", "a\nb"], "nothing else"),
        (["--at", "1"], "two numbers"),
        (["--at", "1,nan"], "two numbers"),
        (["--floor", "2"], "--room or --at"),
        (["--room", " "], "empty"),
        (["--every", "0"], "above 0"),
        (["--every", "nan"], "above 0"),
        (["--every", "5"], "own pace"),
    ],
)
def test_bad_options_are_refused_with_a_cure(web, words, cure):
    command = ["scan", "--send", web.url, "--token", TOKEN, "--from", "-", *words]
    result = CliRunner().invoke(main, command)
    assert result.exit_code
    assert cure in result.stderr
