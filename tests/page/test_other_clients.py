"""What "Add a device" says to type into other people's clients works, and so does FIND3's link."""

import re
import shlex
import time

import httpx
import pytest
from playwright.sync_api import expect
from support.replaying import Android, compact, exchange, posted

MARKUP = '<img src="x">&amp;'
PIN = [{"x": x, "y": 0, "latitude": 0, "longitude": x / 111_319.5} for x in (0, 20)]


@pytest.fixture(scope="module")
def flat(server, new_flat):
    flat = new_flat(server)
    flat.survey()
    flat.call("PATCH", json={"pin": PIN})
    return flat


def test_what_add_a_device_says_to_type(visit, flat, server):
    user = visit(flat)
    user.open("Set up", "Devices")

    def add(kind, name):
        user.press("Add a device")
        user.page.get_by_label(kind).check()
        user.answer("Continue", {"Device name": name})

    def shown(label):
        return user.page.get_by_role("textbox", name=label).inner_text()

    def arrives():
        user.sees("Scans are arriving")
        user.answer("Done")

    def record(family, device):
        return compact({"f": family, "d": device, "l": "study", "s": {"wifi": flat.wifi(15, 5)}})

    add("FIND3\N{RIGHT SINGLE QUOTATION MARK}s Android app", "Ann's phone")
    address = shown("Server address").removeprefix(server.url)
    with Android(server, address, shown("Family name"), shown("Device name")) as app:
        app.post(int(time.time() * 1000), flat.wifi(5, 5))
        assert app.frame()["sensors"]["d"] == "Ann's phone"
    arrives()

    add("command-line scanner", "Pi")
    words = shlex.split(shown("Line to paste"))
    url, *names = (words[words.index(f"--{name}") + 1] for name in ("server", "family", "device"))
    assert httpx.post(f"{url}/data", content=record(*names), trust_env=False).json()["success"]
    arrives()

    add("ESP8266", "Cat")
    family, host = (re.search('"(.*)"', shown(label))[1] for label in ("Group name", "Host"))
    assert f"http://{host}:{shown('Port, for plain HTTP')}" == server.url
    assert exchange(server, posted("/data", record(family, "esp-1a"))).body["success"]
    arrives()

    add("Location service", "Laptop")
    heard = [{"macAddress": ap, "signalStrength": dbm} for ap, dbm in flat.wifi(5, 5).items()]
    answer = httpx.post(shown("Address"), json={"wifiAccessPoints": heard}, trust_env=False)
    assert answer.json()["room"] == "Kitchen"
    arrives()


def test_the_apps_link_follows_the_phone_and_keeps_its_token(visit, server, new_flat):
    flat = new_flat(server)
    flat.survey(rooms=("Kitchen", MARKUP))
    token = server.token(flat.name, "device", f"<b>{MARKUP}")
    user = visit(f"{server.url}/k/{token}//view/location/home/phone", "phone")
    heading = user.page.get_by_role("heading")
    expect(heading).to_have_text("No scan yet")
    Android(server, f"/k/{token}").post(int(time.time() * 1000), flat.wifi(17, 5))
    expect(heading).to_have_text(MARKUP)
    user.sees(f"<b>{MARKUP}")
    assert token not in user.page.content()
    assert not any(request.all_headers().get("referer") for request in user.requests)

    anyone = server.client()
    assert anyone.get("/view/location/home/phone").status_code == 401
    flat.scan("other")
    for role, may_see in (("viewer", True), ("device", False)):
        page = anyone.get(f"/view/location/{server.token(flat.name, role)}/Other").text
        assert ("Kitchen" in page, "8 access points" in page) == (may_see, True)
