"""The MQTT adapter while brokers and servers come and go."""

import signal

import pytest
from support.mosquitto import Mosquitto
from support.talking import SITE
from support.waiting import until


@pytest.fixture
def broker(tmp_path):
    yield (broker := Mosquitto(tmp_path))
    broker.close()


def report(server, *devices):
    scans = [{"device": device, "wifi": {}} for device in devices]
    server.admin.post(f"{SITE}/locate", json=scans).raise_for_status()


def fixed(home):
    return [sighting["device"] for sighting in home.under("wayfix/fix/")]


def test_a_broker_that_is_down_at_first_and_then_forgets_everything(serve, broker):
    server = serve("--mqtt", broker.url())
    server.token("default", "device")
    report(server, "stays", "goes")
    until(lambda: "mqtt is down" in server.log())
    home = broker.start().listen().wait_for("online")
    assert home.rooms().keys() == {"stays", "goes"}
    topics = broker.retained().keys()

    broker.stop(crash=True)
    server.admin.delete(f"{SITE}/devices/goes").raise_for_status()
    report(server, "stays")
    server.process.send_signal(signal.SIGSTOP)  # So that the listener is back first.
    home = broker.start().listen()
    server.process.send_signal(signal.SIGCONT)
    assert home.wait_for("online").rooms().keys() == {"stays"}
    assert fixed(home) == ["stays"]
    cleared = topics - broker.retained().keys()
    assert [home.latest()[topic] for topic in cleared] == [b"", b""]

    late = broker.listen()  # A Home Assistant that was slow to come back still has the entity.
    late.publish("homeassistant/status", b"online")
    until(lambda: all(late.latest().get(topic) == b"" for topic in cleared))
    ghost, removal = (data for at, data, _ in late.heard if at in cleared and "/config" in at)
    assert (b"unique_id" in ghost, b"goes" in ghost, removal) == (True, False, b"")
    assert broker.password[4:] not in server.log()


def test_what_happened_while_the_server_was_away(serve, broker):
    home = broker.start().listen()
    server = serve("--mqtt", broker.url(), "--mqtt-away", 1)
    token = server.token("default", "device")
    report(server, "stays", "goes")
    until(lambda: home.rooms() == {"stays": "not_home", "goes": "not_home"})
    without_mqtt = serve(data=server.data)
    assert server.stop() == 0
    assert broker.retained()["wayfix/status"] == b"offline"
    assert "mqtt is down" not in server.log()

    without_mqtt.client(server.admin_token).delete(f"{SITE}/devices/goes").raise_for_status()
    home.publish("wayfix/scan", {"token": token, "device": "stale", "wifi": {}}, retain=True)
    home.publish("wayfix/room/forgotten", {"room": "attic"}, retain=True)
    server.start()
    home.wait_for("online").ask({"token": token, "device": "fresh", "wifi": {}})
    until(lambda: home.rooms().keys() == {"stays", "fresh"})
    until(lambda: sum("/room/" in topic for topic in broker.retained()) == 2)
    assert fixed(home) == ["stays", "goes", "fresh"]
    assert "it was retained" in server.log()

    server.stop()
    serve("--mqtt", broker.url(), "--mqtt-discovery", "", data=server.data)
    until(lambda: broker.retained().keys() == {"wayfix/status", "wayfix/scan"})


def test_workers_share_one_rate_and_outlive_a_broker_that_hangs(serve, broker):
    home = broker.start().listen()
    server = serve("--mqtt", broker.url(), "--workers", 2, "--device-rate", 0.01)
    scan = {"token": server.token("default", "device", "tag"), "wifi": {}}
    home.wait_for("online")
    assert [home.ask(scan).get("status") for _ in range(3)] == [None, 429, 429]
    assert until(lambda: fixed(home)) == ["tag"]
    broker.process.send_signal(signal.SIGSTOP)
    report(server, *map(str, range(1000)))
    assert server.stop() == 0
    assert "traceback" not in server.log()


def test_a_broker_that_cannot_be_trusted_or_says_no_is_logged(serve, broker):
    home, trusting = broker.start().listen(), ("--mqtt-ca", broker.certificate)
    cases = {
        "certificate verify failed": [broker.url(tls=True)],
        "Hostname mismatch": [broker.url(tls=True, host="localhost"), *trusting],
        "Not authorized": [broker.url(password="not-the-password")],
    }
    servers = {cause: serve("--mqtt", *flags, wait=False) for cause, flags in cases.items()}
    for cause, server in servers.items():
        log = server.ready().log
        until(lambda cause=cause, log=log: cause in log())
        assert "not-the-password" not in log()
    assert not home.heard


def test_two_processes_act_as_one_and_take_over(serve, broker, postgres):
    home, database = broker.start().listen(), postgres.new_database()
    servers = [serve("--mqtt", broker.url(), database=database, wait=False) for _ in range(2)]
    token, sent = servers[0].ready().token("default", "device"), []
    servers[1].ready().admin_token = servers[0].admin_token

    def exchange(*running):
        home.wait_for("online")
        for server in running * 10:
            sent.extend([f"{len(sent)} by mqtt", f"{len(sent)} by http"])
            home.publish("wayfix/scan", {"token": token, "device": sent[-2], "wifi": {}})
            report(server, sent[-1])
        until(lambda: len(home.rooms()) == len(sent) <= len(fixed(home)))
        until(lambda: len(home.under("wayfix/reply")) >= len(sent) // 2)
        assert sorted(fixed(home)) == sorted(sent)
        assert len(home.under("wayfix/reply")) == len(sent) // 2
        assert running[0].admin.get(f"{SITE}/live").json()["sequence"] == len(sent)

    def wait_for_takeover(by):
        until(lambda: by.log().count("mqtt connected") == 1 + (by is first))

    exchange(*servers)
    first, second = sorted(servers, key=lambda server: "mqtt connected" not in server.log())
    first.process.send_signal(signal.SIGSTOP)  # As a machine that loses its network.
    sent.append("meanwhile")
    report(second, "meanwhile")
    wait_for_takeover(by=second)
    first.process.send_signal(signal.SIGCONT)
    until(lambda: "mqtt is down" in first.log())
    exchange(first, second)

    assert second.stop() == 0
    wait_for_takeover(by=first)
    exchange(first)
    first.kill()
    home.wait_for("offline")
