"""A real browser on a real server, and a simulated flat with a kitchen and a study."""

import random
from itertools import count
from math import dist, log10
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright
from support.needs import program
from support.waiting import until

SIZES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True},
}
TIMEOUT_MS = 60_000
FLAT_M = 20, 10
FLAT_SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{}
<path d="M1 1h198v98H1zM100 1v60" fill="none" stroke="#567" stroke-width="2"/></svg>"""
BOX_IN_PARENT = """element => {
  const [box, parent] = [element, element.parentElement].map((e) => e.getBoundingClientRect());
  return { x: box.x - parent.x, y: box.y - parent.y, width: box.width, height: box.height };
}"""
ROUTERS_M = {f"02:00:00:00:00:0{i}": (6.5 * (i // 2), 10 * (i % 2)) for i in range(8)}


class Flat:
    """A new site of the shared server, seen through its API."""

    numbers = count(1)

    def __init__(self, server, name=None):
        self.server, self.name = server, name or f"Flat {next(self.numbers)}"
        self.path = f"/v1/sites/{quote(self.name)}"
        server.token(self.name, "admin")  # Creates the site.
        self.routers_m = dict(ROUTERS_M)
        self._random = random.Random(0)

    def call(self, method, path="", **options):
        answer = self.server.admin.request(method, self.path + path, **options).raise_for_status()
        return answer.json() if answer.content else None

    def wifi(self, x, y):
        return {
            ap: round(-35 - 30 * log10(1 + dist((x, y), at_m)) + self._random.gauss(0, 1))
            for ap, at_m in self.routers_m.items()
        }

    def scan(self, device, x=5, y=5, wifi=None):
        wifi = self.wifi(x, y) if wifi is None else wifi
        return self.call("POST", "/locate", json={"device": device, "wifi": wifi})

    def survey(self, rooms=("Kitchen", "Study")):
        spots = [(x, y) for x in range(1, 20, 3) for y in (2, 5, 8)] * 2
        scans = [
            {"x": x, "y": y, "floor": "1", "room": rooms[x > 10], "wifi": self.wifi(x, y)}
            for x, y in spots
        ]
        self.call("POST", "/survey", json=scans)
        self.wait_for_map()

    def wait_for_map(self):
        until(lambda: (site := self.call("GET"))["model_version"] and not site["learning"])


class Visitor:
    """Someone at the page."""

    def __init__(self, browser, url, size):
        self.size, self.requests, self._errors, self._excused = size, [], [], []
        self.page = page = browser.new_context(**SIZES[size]).new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", lambda m: m.type == "error" and self._errors.append(m.text))
        page.on("pageerror", lambda error: self._errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request))
        self.origin = "/".join(url.split("/")[:3])
        page.goto(url)

    def complaints(self):
        """The page's errors, and its requests to other hosts."""
        errors = [e for e in self._errors if not any(text in e for text in self._excused)]
        urls = (request.url.removeprefix("blob:") for request in self.requests)
        return errors + [url for url in urls if not url.startswith(f"{self.origin}/")]

    def excuse(self, text):
        """The browser itself logs each refused or failed request, even one still under way."""
        self._excused.append(text)

    def open(self, *links):
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def press(self, name):
        """In the top dialog, if any. One selector, so that each try looks afresh."""
        in_reach = self.page.locator("body, dialog[open]").last
        in_reach.get_by_role("button", name=name, exact=True).click()

    def answer(self, button, fields=None):
        """Fill in the dialog, and wait for it to go."""
        dialog = self.page.get_by_role("dialog").element_handle()
        for label, text in (fields or {}).items():
            self.page.get_by_role("dialog").get_by_label(label).first.fill(text)
        self.press(button)
        dialog.wait_for_element_state("hidden")

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def drawing(self):
        """The plan's box on its surface, once the next frame has placed it."""
        picture = self.page.get_by_alt_text("Floor plan")
        expect(picture).to_be_visible()
        self.page.evaluate("new Promise(requestAnimationFrame)")
        return picture.evaluate(BOX_IN_PARENT)

    def tap(self, x, y):
        """At a point of the flat, in metres, once the plan lies still and nothing covers it."""
        box, surface = self.drawing(), self.page.locator(".surface")
        at = {
            "x": box["x"] + box["width"] * x / FLAT_M[0],
            "y": box["y"] + box["height"] * (1 - y / FLAT_M[1]),
        }
        (surface.tap if self.size == "phone" else surface.click)(position=at)

    def upload(self, name, content, kind):
        file = {"name": name, "mimeType": kind, "buffer": content}
        self.page.locator("input[type=file]").first.set_input_files(file)

    def add_plan(self, extra_svg=""):
        self.open("Set up", "Floors")
        self.sees("Drop a floor plan")
        self.upload("flat.svg", FLAT_SVG.format(extra_svg).encode(), "image/svg+xml")
        self.sees("Tap one end")
        self.tap(2, 5)
        self.tap(18, 5)
        self.answer("Set scale", {"Distance in metres": "16"})

    def draw_room(self, name, *corners):
        self.press("Draw a room")
        for corner in corners:
            self.tap(*corner)
        self.press("Finish room")
        self.answer("Save room", {"Room name": name})


@pytest.fixture(scope="module")
def browser():
    """Per module, as Playwright keeps an event loop running that other tests must not meet."""
    executable = program("chromium")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module()


@pytest.fixture(scope="session")
def new_flat():
    return Flat


@pytest.fixture
def flat(server):
    return Flat(server)


@pytest.fixture
def visit(browser):
    """`visit(url or flat, size)` opens the page. Any console error or outside request fails."""
    visitors = []

    def visit(target, size="desktop", role="admin"):
        if isinstance(target, Flat):
            target = f"{target.server.url}/#token={target.server.token(target.name, role)}"
        visitors.append(Visitor(browser, target, size))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [found for visitor in visitors for found in visitor.complaints()] == []
