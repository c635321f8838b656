"""Signing in, plans, tokens and surveying, on sites that need no map."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.waiting import until


def test_a_token_is_pasted_remembered_and_revoked(flat, visit):
    admin = visit(flat)
    admin.open("Access")
    admin.press("Issue a token")
    admin.answer("Issue token", {"Who or what": "Front desk"})
    token = admin.page.get_by_role("textbox", name="Token", exact=True).inner_text()
    admin.press("Done")
    assert "wf_" not in admin.page.url

    guest = visit(flat.server.url)
    for pasted, outcome in {"wf_wrong": "wrong or has been revoked", token: "Who is where"}.items():
        guest.page.get_by_label("Token").fill(pasted)
        guest.press("Sign in")
        guest.sees(outcome)
    guest.page.reload()
    guest.sees("No device has sent a scan yet")

    admin.press("Revoke Front desk")
    admin.answer("Revoke")
    guest.sees("wrong or has been revoked")
    guest.excuse("401")


def test_an_uploaded_plan_cannot_run_script_or_load_anything(flat, visit):
    user = visit(flat)
    user.add_plan(
        "<script>console.error('ran')</script>"
        f"""<image href="{flat.server.url}/leak" width="9" height="9" onerror="alert(1)"/>"""
    )
    [floor] = flat.call("GET", "/floors")
    stored = flat.server.admin.get(f"{flat.path}/floors/{floor['id']}/plan")
    assert stored.content.startswith(b"\x89PNG")
    assert not [request for request in user.requests if "leak" in request.url]

    user.upload("plan.png", b"<script>console.error('ran')</script>", "image/png")
    user.sees("must be a whole PNG")
    user.upload("torn.svg", b"<svg", "image/svg+xml")
    user.sees("torn.svg cannot be drawn")
    user.excuse("422")


def test_rooms_stay_on_the_drawing_when_it_is_rescaled_and_aligned(flat, visit):
    def corner():
        return flat.call("GET", "/floors")[0]["zones"][0]["polygon"][0]

    user = visit(flat)
    user.add_plan()
    user.draw_room("Hall", (4, 2), (10, 8))
    assert corner() == pytest.approx([4, 2], abs=0.1)

    user.press("Pin to the globe")
    user.tap(2, 5)
    user.tap(18, 5)
    user.answer("Pin", {"Point 1": "50, 8", "Point 2": "50, 8.000224"})
    user.sees("50.00000, 8.00000")

    user.press("Measure the scale")
    user.tap(2, 5)
    user.tap(18, 5)
    user.sees("shift on this drawing")
    user.answer("Set scale", {"Distance in metres": "32"})
    assert corner() == pytest.approx([8, 4], abs=0.2)

    user.press("Align the plan")
    user.tap(4, 2)
    user.answer("Align", {"x in metres": "100", "y in metres": "-50"})
    assert corner() == pytest.approx([100, -50], abs=0.2)

    user.press("Rename Hall")
    user.answer("Save room", {"Room name": "Lobby"})
    user.press("Delete Lobby")
    user.sees("Deleted Lobby")
    user.press("Undo")
    expect(user.page.get_by_role("button", name="Rename Lobby")).to_be_visible()


def test_a_room_is_drawn_by_keyboard(flat, visit):
    user = visit(flat)
    user.add_plan()
    keyboard = user.page.keyboard
    user.page.get_by_role("button", name="Draw a room").press("Enter")
    for key in ["Enter", *["ArrowRight"] * 5, *["ArrowUp"] * 3, "Enter", "Enter"]:
        keyboard.press(key)
    keyboard.type("Den\n")
    user.sees("Den")
    (left, bottom), _, (right, top), _ = flat.call("GET", "/floors")[0]["zones"][0]["polygon"]
    assert (right - left) / (top - bottom) == pytest.approx(5 / 3)


def test_a_tool_taken_up_in_the_frame_that_a_dialog_closes_in_stays_in_hand(flat, visit):
    user = visit(flat)
    user.add_plan()
    user.press("Align the plan")
    user.tap(4, 2)
    user.page.get_by_role("dialog").evaluate("""async (dialog) => {
        dialog.querySelector("footer button").click();
        document.querySelector("[aria-label='Pin to the globe']").click();
        await new Promise((resolve) => dialog.addEventListener("close", resolve));
    }""")
    user.sees("Tap a corner of the building")
    user.tap(2, 5)
    user.tap(18, 5)
    user.page.get_by_role("dialog").press("Escape")
    expect(user.page.locator("dialog, .prompt")).to_have_count(0)


def test_two_fingers_zoom_the_plan(flat, visit):
    user = visit(flat, "phone")
    user.add_plan()
    before, surface = user.drawing(), user.page.locator(".surface").bounding_box()
    screen = user.page.context.new_cdp_session(user.page)
    for kind, spread_px in ("touchStart", 40), ("touchMove", 60), ("touchMove", 80):
        y = surface["y"] + surface["height"] / 2
        fingers = [{"x": 195 + side * spread_px, "y": y} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert until(lambda: user.drawing()["width"] == pytest.approx(2 * before["width"], rel=0.05))


def test_a_walk_is_placed_between_its_taps_and_undone(flat, visit):
    flat.scan("Pixel")  # Before the page sets its clock, and so surely before the walk.
    user = visit(flat)
    user.open("Survey")
    user.press("Pair with Pixel")
    user.add_plan()
    user.open("Survey")
    user.press("Walk")
    user.sees("then walk at a steady pace")
    user.tap(2, 4)
    for n_scans in range(2):
        user.sees(f"{n_scans} scan")
        flat.scan("Pixel")
    user.sees("2 scans so far")
    user.tap(9, 9)
    user.press("Undo tap")
    user.tap(18, 4)

    user.page.context.set_offline(True)
    user.press("Finish walk")
    user.sees("not saved yet")
    user.page.context.set_offline(False)
    user.press("Try again")
    user.sees("Saved 2 scans")
    spots = flat.call("GET", "/coverage")["spots"]
    assert spots
    assert all(2 <= spot["x"] <= 18 and abs(spot["y"] - 4) < 0.2 for spot in spots)

    user.press("Undo Walk of 2 points")
    user.sees("Removed 2 scans")
    assert flat.call("GET")["survey_scans"] == 0
    user.excuse("net::ERR_")


def test_empty_and_cached_scans_are_named_and_count_once(flat, visit):
    flat.scan("Pixel", wifi={})
    user = visit(flat, "phone", "surveyor")
    user.press("Pair with Pixel")
    user.sees("Its scans are empty")
    user.page.get_by_label("Which room").fill("Kitchen")
    user.press("Start scanning")
    user.sees("0 scans so far")
    cached = flat.wifi(5, 5)
    for wifi in [{}] + [cached] * 30:
        flat.scan("Pixel", wifi=wifi)
    user.sees("same cached scan 30 times")
    user.press("Finish room")
    user.sees("Saved 1 scan. Left out: 29 repeats · 1 empty scan.")
    expect(user.page.get_by_role("navigation", name="Screens").get_by_role("link")).to_have_text(
        ["Survey", "Health"]
    )


@pytest.mark.parametrize("stale_s", [0, 10], ids=["slow question", "slow answer"])
def test_a_slow_reading_of_the_servers_clock_loses_no_scan(flat, visit, stale_s):
    def read_slowly(route):
        """Ten seconds pass on the page's clock, before or after the server reads its own."""
        user.page.evaluate("() => { const now = Date.now; Date.now = () => now() + 10_000; }")
        route.fulfill(json={"time": route.fetch().json()["time"] - stale_s})

    flat.scan("Pixel", wifi={})
    user = visit(flat.server.url)
    user.page.route("**/v1/now", lambda route: None)  # No later reading puts it right.
    user.page.route("**/v1/now", read_slowly, times=1)
    user.page.get_by_label("Token").fill(flat.server.token(flat.name, "surveyor"))
    user.press("Sign in")
    user.press("Pair with Pixel")
    user.page.get_by_label("Which room").fill("Kitchen")
    user.press("Start scanning")
    flat.scan("Pixel")
    user.sees("1 scan so far")
    user.press("Finish room")
    user.sees("Saved 1 scan.")


def test_a_file_of_rooms_gives_a_board_of_rooms(flat, visit):
    rooms = {"Kitchen": (4, 5), "Study": (16, 5)}
    lines = [json.dumps({"room": r, "wifi": flat.wifi(*rooms[r])}) for r in [*rooms] * 8]
    user = visit(flat)
    user.open("Data")
    user.sees("Drop a survey file")
    user.upload("rooms.jsonl", "\n".join(lines).encode(), "application/jsonl")
    user.sees("Added 16 scans")
    flat.wait_for_map()
    flat.scan("Tablet", 16, 5)
    user.open("Live")
    expect(user.page.get_by_role("listitem", name="Study")).to_contain_text("Tablet")
    expect(user.page.get_by_role("listitem", name="Kitchen")).to_contain_text("Nobody")
    user.open("Health", "Access points")
    user.sees("How loud it is in each room")


def test_history_is_limited_exported_and_erased(flat, visit):
    device = "a/b?c #1"
    flat.scan(device)
    user = visit(flat)
    user.open("Data")
    user.page.get_by_label("Days to keep").fill("2")
    user.press("Save")
    user.sees("kept for 2 days")
    assert flat.call("GET")["history_days"] == 2

    user.open("Devices")
    with user.page.expect_download() as download:
        user.press(f"Export {device}")
    assert "02:00:00:00:00:01" in Path(download.value.path()).read_text()
    user.press(f"Erase {device}")
    user.answer("Erase")
    user.sees("No device has sent a scan")


def test_a_plan_past_the_limit_is_refused_in_words(flat, visit, tmp_path):
    user = visit(flat)
    user.open("Set up", "Floors")
    user.sees("Drop a floor plan")
    (plan := tmp_path / "plan.png").write_bytes(bytes(40 << 20))
    user.page.locator("input[type=file]").first.set_input_files(plan)
    user.sees("may hold 32 MiB")
    user.excuse("413")
