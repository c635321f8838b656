"""The MQTT adapter, with a real broker. The site is simulated."""

import json
import re
from urllib.parse import unquote

import jinja2
import pytest
from support.mosquitto import Mosquitto
from support.talking import datagram
from support.waiting import until

from wayfix.core.errors import InputError
from wayfix.server.mqtt.broker import Broker
from wayfix.server.mqtt.topics import Topics


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("broker")).start()
    yield broker
    broker.close()


@pytest.fixture(scope="module")
def server(serve_module, broker, office_file):
    env = {"WAYFIX_MQTT": broker.url(tls=True)}
    return serve_module(office_file, "--mqtt-ca", broker.certificate, env=env)


@pytest.fixture
def home(server, broker):
    return broker.listen().wait_for("online")


@pytest.fixture
def wifi(office_scans):
    return office_scans.as_dict(0)


def test_a_fix_is_published_whichever_protocol_brought_the_scan(server, home, wifi):
    token = server.token("default", "device")
    fix = server.admin.post("/v1/sites/default/locate", json={"device": "H", "wifi": wifi}).json()
    datagram(server, token, {"device": "U", "wifi": wifi})
    assert home.ask({"token": token, "id": 7, "device": "M", "wifi": wifi}) == {"id": 7, **fix}
    until(lambda: home.rooms().items() >= dict.fromkeys("HUM", fix["room"]).items())
    for device in "hum":
        sighting = server.admin.get(f"/v1/sites/default/devices/{device}").json()
        assert home.under(f"wayfix/fix/default/{device}") == [sighting]
    assert fix["room"]


def test_tokens_roles_and_limits_hold(server, broker, home, wifi):
    bound = server.token("default", "device", "mine")
    scan = {"token": bound, "wifi": wifi}
    for status, message in [
        (400, b"\xff"),
        (400, [scan]),
        (401, {"wifi": wifi}),
        (401, scan | {"token": "wf_" + "0" * 40}),
        (403, scan | {"token": server.token("default", "viewer")}),
        (403, scan | {"device": "yours"}),
        (403, scan | {"site": "another"}),
        (403, scan | {"room": "hall"}),
        (413, b" " * 2**21),
        (422, scan | {"wifi": {str(ap): -50 for ap in range(2001)}}),
    ]:
        assert home.ask(message)["status"] == status
    home.publish("wayfix/scan/".ljust(65_535, "x"), scan)
    assert home.ask(scan | {"token": server.admin_token, "site": "default"})["known"]
    assert "admin's token" in server.log()
    assert "offline" not in home.statuses()
    assert not any(b"wf_" in data for topic, data, _ in home.heard if "/scan/" not in topic)
    command_line = " ".join(server.processes()[0].cmdline())
    assert broker.password[4:] not in server.log() + server.output() + command_line


def test_a_survey_over_mqtt_gives_a_room_whose_name_stays_text(server, home):
    token, room = server.token("flat", "surveyor", "phone"), '{{ 6 * 7 }} "Küche"/#'
    for name, wifi in {"hall": {"a": -80, "b": -40}, room: {"a": -40, "b": -80}}.items():
        assert home.ask({"token": token, "room": name, "wifi": wifi}) == {"stored": True}
    until(lambda: home.ask({"token": token, "wifi": wifi})["room"] == room)
    until(lambda: home.rooms().get("phone") == room)
    (config,) = (
        c for c in home.under("homeassistant/sensor") if c["device"].get("model") == "flat"
    )
    state = json.loads(home.latest()[config["state_topic"]])
    assert jinja2.Template(config["value_template"]).render(value_json=state) == room
    assert "6 * 7" not in json.dumps(config)


def test_names_keep_to_their_own_topics(server, home, new_site):
    names = ["a/b", "a%2fb", "a_b", "a b", "a+b", "+", "#", "../status", "ä", "ö", "厨房", "\uffff"]
    site = new_site(server)
    site.post("locate", json=[{"device": name, "wifi": {}} for name in names]).raise_for_status()
    until(lambda: home.rooms().items() >= dict.fromkeys(names).items())
    fixes = f"wayfix/fix/{site.name}/"  # A new site's rooms may come before them.
    until(lambda: len(home.under(fixes)) >= len(names))
    levels = [topic.split("/") for topic in home.latest() if topic.startswith(fixes)]
    assert [unquote(device) for _, _, _, device in levels] == names
    for topic in filter(lambda topic: topic.startswith("homeassistant/"), home.latest()):
        assert re.fullmatch(r"homeassistant/sensor/wayfix/\w+/config", topic, re.ASCII)


def test_home_assistants_birth_brings_everything_again(server, home, wifi):
    home.ask({"token": server.token("default", "device"), "device": "born", "wifi": wifi})
    until(lambda: "born" in home.rooms())
    rooms = home.rooms()
    home.heard.clear()
    home.publish("homeassistant/status", b"online")
    until(lambda: home.rooms() == rooms)
    assert not home.under("wayfix/fix")


@pytest.mark.parametrize("ending", ["erased", "expired", "site deleted"])
def test_an_entity_goes_with_its_device(server, broker, home, new_site, ending):
    site, before = new_site(server), broker.retained()
    site.post("locate", json={"device": ending, "wifi": {}}).raise_for_status()
    until(lambda: ending in home.rooms())
    if ending == "expired":
        site.patch(site.url, json={"history_days": 1e-5}).raise_for_status()
    else:
        server.admin.delete(site.url + "/devices/erased" * (ending == "erased")).raise_for_status()
    until(lambda: broker.retained().keys() == before.keys())
    until(lambda: ending not in home.rooms())


@pytest.mark.parametrize(
    "url",
    [
        "user:secret@host",
        "http://user:secret@host:80",
        "mqtt://user:secret",
        "mqtt://user:secret/x@host",
        "mqtt://user:1#secret@host",
        "mqtt://user:[secret]@host",
        "mqtt://user:secret@a..b",
        "mqtt://user:secret@",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(InputError, match="Give the broker as") as refusal:
        Broker.at(url)
    assert "secret" not in str(refusal.value)


def test_other_slips_are_refused(office_file):
    for url, message in (("mqtt://host", "mqtts://"), ("mqtts://host", "no PEM")):
        with pytest.raises(InputError, match=message):
            Broker.at(url, office_file)
    for prefix, discovery in (("a/#", "ha"), ("", "ha"), ("a", "+"), ("a", "a/b")):
        with pytest.raises(InputError, match="--mqtt-"):
            Topics(prefix, discovery)
