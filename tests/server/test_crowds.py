"""More live streams, and more scans from a broker, than a server with lowered limits takes."""

import signal
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing

import psutil
import pytest
from support.mosquitto import Mosquitto
from support.replaying import Android, connected
from support.serving import with_limits
from support.talking import SITE
from support.waiting import until

STREAMS, SCANS, BYTES = 5, 30, 6_000_000


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("broker")).start()
    yield broker
    broker.close()


@pytest.fixture(scope="module")
def server(serve_module, broker):
    limits = with_limits(MAX_STREAMS=STREAMS, MAX_WAITING_SCANS=SCANS, MAX_WAITING_BYTES=BYTES)
    return serve_module("--mqtt", broker.url(), prefix=limits)


def test_streams_that_come_at_once_keep_to_the_limit_and_give_their_places_back(server):
    token, headers = server.token("default", "viewer"), {"Accept": "text/event-stream"}
    request = f"GET {SITE}/live HTTP/1.1\r\nHost: server\r\nAuthorization: Bearer {token}\r\n"
    request += "Accept: text/event-stream\r\n\r\n"

    def n_admitted(stack, n_asking):
        server.process.send_signal(signal.SIGSTOP)  # So that it finds them all in one turn.
        try:
            channels = [stack.enter_context(connected(server)) for _ in range(n_asking)]
            for channel in channels:
                channel.sendall(request.encode())
        finally:
            server.process.send_signal(signal.SIGCONT)
        statuses = Counter(channel.recv(12)[-3:] for channel in channels)
        assert statuses.keys() <= {b"200", b"503"}
        return statuses[b"200"]

    with ExitStack() as stack:
        assert n_admitted(stack, 4 * STREAMS) == STREAMS
        refusal = server.admin.get(f"{SITE}/live", headers=headers)
        assert f"limit of {STREAMS} live streams" in refusal.json()["error"]
        assert refusal.headers["retry-after"]
        with Android(server, f"/k/{token}") as app:
            assert "503" in app.handshake.status_line
        assert server.admin.get(f"{SITE}/live").is_success  # Polling takes no place.

    def websocket_fits():
        with Android(server, f"/k/{token}") as app:
            return "101" in app.handshake.status_line

    for _ in range(2 * STREAMS):
        until(websocket_fits)
        with connected(server) as impatient:
            impatient.sendall(request.encode())
    with ExitStack() as stack:
        admitted = []
        until(lambda: admitted.append(n_admitted(stack, 1)) or sum(admitted) == STREAMS)
    assert "traceback" not in server.log()


@pytest.mark.parametrize(
    ("extra", "n_taken"),
    [({}, SCANS), ({"pad": [{}] * 240_000}, 7)],
    ids=["many scans", "many bytes"],
)
def test_a_full_mqtt_queue_refuses_at_once_and_loses_none_that_it_took(
    server, broker, new_site, extra, n_taken
):
    site, home = new_site(server), broker.listen().wait_for("online")
    scan = {"token": server.token(site.name, "device"), "wifi": {}} | extra
    n_sent, process = n_taken + 5, psutil.Process(server.process.pid)
    before_bytes = process.memory_info().rss
    with closing(sqlite3.connect(server.data / "wayfix.db", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")  # Nothing can be stored, so all scans wait.
        for number in range(n_sent):
            home.publish("wayfix/scan", scan | {"id": number, "device": number})
        until(lambda: len(home.under("wayfix/reply")) >= 5)
        assert process.memory_info().rss - before_bytes < 12 * BYTES
    until(lambda: len(home.under("wayfix/reply")) >= n_sent)
    replies = home.under("wayfix/reply")
    refusal = {"error": "The server is overloaded. Try again.", "status": 503}
    assert replies[:5] == [refusal | {"id": number} for number in range(n_taken, n_sent)]
    assert sorted(reply["id"] for reply in replies[5:]) == list(range(n_taken))
    assert len(site.get("devices").json()) == n_taken
    assert "error" not in home.ask(scan)
