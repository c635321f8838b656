"""Live and Health, on a surveyed site whose every name holds HTML."""

import pytest
from playwright.sync_api import expect
from support.waiting import until

ROOM, DEVICE, NETWORK = (f"<img src=x onerror=alert({n})><b>'\"&amp;" for n in range(3))


@pytest.fixture(scope="module")
def flat(server, new_flat):
    flat = new_flat(server)
    flat.routers_m[NETWORK] = 10, 5
    zone = {"name": ROOM, "polygon": [[0, 0], [10, 0], [10, 10], [0, 10]]}
    flat.call("POST", "/floors", json={"floor": "1", "zones": [zone]})
    flat.call("POST", "/floors", json={"floor": ROOM})
    flat.survey((ROOM, "Study"))
    flat.scan(DEVICE, 4, 5)
    flat.scan("Laptop", 16, 5)
    return flat


@pytest.mark.parametrize("size", ["desktop", "phone"])
def test_names_that_hold_html_stay_text(flat, visit, size):
    user = visit(flat, size)
    for links, name in [
        (["Live"], DEVICE),
        (["Survey"], ROOM),
        (["Health", "Access points"], NETWORK),
        (["Set up", "Floors"], ROOM),
        (["Devices"], DEVICE),
    ]:
        user.open(*links)
        user.sees(name)
        expect(user.page.locator("b, img[src=x]")).to_have_count(0)
        assert user.page.locator(".content").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_devices_are_drawn_found_and_chosen_without_a_plan(flat, visit):
    user = visit(flat)
    expect(user.page.get_by_role("listitem", name=ROOM)).to_contain_text(DEVICE)
    canvas = user.page.locator(".surface canvas").last
    is_inked = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    assert until(lambda: canvas.evaluate(is_inked))

    user.page.get_by_label("Search devices and rooms").fill("stud")
    expect(user.page.get_by_text(DEVICE)).to_be_hidden()
    user.page.get_by_role("button", name="Laptop").click()
    expect(user.page.get_by_role("region", name="Chosen device")).to_contain_text("Study · Floor 1")


def test_a_viewer_cannot_change_anything(flat, visit):
    user = visit(flat, role="viewer")
    page = user.page
    user.press("Laptop")
    user.sees("Last scan")
    expect(page.get_by_role("button", name="Erase")).to_have_count(0)
    screens = page.get_by_role("navigation", name="Screens").get_by_role("link")
    expect(screens).to_have_text(["Live", "Health"])

    user.open("Health")
    tabs = {"Accuracy": "Typical radius", "Access points": "up to", "Timeline": "In use"}
    for tab, text in tabs.items():
        user.open(tab)
        user.sees(text)
        page.locator("main button:visible").evaluate_all("all => all.forEach((b) => b.click())")
        expect(page.get_by_role("dialog")).to_have_count(0)
    page.goto(f"{flat.server.url}/#/{flat.name}/setup/access")
    user.sees("Who is where")
    assert {request.method for request in user.requests} == {"GET"}


def test_ignoring_makes_a_version_that_is_rolled_back_and_resumed(flat, visit):
    user, ap = visit(flat), "02:00:00:00:00:03"
    user.open("Health", "Access points")
    user.press(f"Ignore {ap}")
    expect(user.page.get_by_role("region", name="Ignored")).to_contain_text(ap)
    user.open("Timeline")
    expect(user.page.get_by_role("listitem", name="Version 2")).to_contain_text("In use")

    user.press("Roll back")
    user.answer("Roll back")
    user.sees("Updates are paused")
    expect(user.page.get_by_role("listitem", name="Version 1")).to_contain_text("In use")
    user.press("Resume updates")
    expect(user.page.get_by_text("Updates are paused")).to_be_hidden()
    assert not flat.call("GET")["paused"]
