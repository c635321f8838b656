"""From an empty server to a device in the right room, with nothing but the page."""

import shlex

import pytest
from playwright.sync_api import expect
from support.waiting import until


@pytest.mark.parametrize("size", ["desktop", "phone"])
def test_from_an_empty_server_to_the_right_room(serve, visit, new_flat, size):
    server = serve()
    user = visit(server.signin_url, size)
    page = user.page
    page.get_by_label("Site name").fill("My flat")
    assert "signin" not in page.url
    user.press("Create site")
    expect(page.locator("[aria-current=step]")).to_contain_text("Add a floor plan")

    user.add_plan()
    user.draw_room("Kitchen", (0.5, 0.5), (10, 9.5))
    user.draw_room("Study", (10, 9.5), (19.5, 9.5), (19.5, 0.5), (10, 0.5))

    user.open("Devices")
    user.press("Add a device")
    user.answer("Continue", {"Device name": "Pixel"})
    user.sees("A phone cannot reach 127.0.0.1")
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    words = shlex.split(page.get_by_role("textbox", name="Line to paste").inner_text())
    url, token = (words[words.index(option) + 1] for option in ("--send", "--token"))
    flat, phone = new_flat(server, "My flat"), server.client(token)

    def scan(x, y):
        sent = phone.post(f"{url}/locate", json={"wifi": flat.wifi(x, y)})
        return sent.raise_for_status().json()

    scan(5, 5)
    user.sees("Scans are arriving")
    user.press("Done")

    user.open("Survey")
    user.press("Pair with Pixel")
    for done, spot in enumerate([(3, 3), (6, 7), (14, 7), (17, 3)]):
        user.sees("Tap the plan where you are standing")
        user.tap(*spot)
        for n_scans in range(3):
            user.sees(f"{n_scans} of 3 scans")
            scan(*spot)
        expect(page.get_by_role("button", name="Undo Spot")).to_have_count(done + 1)
    flat.wait_for_map()

    user.open("Live")
    for room, spot in {"Study": (16, 4), "Kitchen": (4, 4)}.items():
        until(lambda room=room, spot=spot: scan(*spot)["room"] == room)  # Tracking takes a few.
        expect(page.get_by_role("listitem", name=room)).to_contain_text("Pixel")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_lost_connection_is_shown_and_recovers(serve, visit, new_flat):
    server = serve()
    flat = new_flat(server)
    flat.scan("before")
    user = visit(flat, role="viewer")
    user.sees("before")

    server.kill()
    user.sees("Connection lost")
    server.start()
    flat.scan("after")
    user.sees("after")
    expect(user.page.get_by_text("Connection lost")).to_be_hidden()
    user.excuse("net::ERR_")
