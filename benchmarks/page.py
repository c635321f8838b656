"""Frame times of the Live screen in headless Chromium, with simulated devices on one floor."""

import shutil
import subprocess
import sys
import tempfile
import threading
from itertools import count, islice
from pathlib import Path
from time import monotonic

import httpx
import numpy as np
from playwright.sync_api import Page, sync_playwright

import wayfix
from wayfix.simulate import people
from wayfix.simulate.building import Building

N_DEVICES = 50, 500, 5000
SCAN_INTERVAL_S, BATCHES_PER_S, WATCHED_MS = 5, 5, 10_000
WAYFIX = sys.executable, "-m", "wayfix"
SITE = "/v1/sites/default"
FRAME_TIMES = """async (watchedMs) => {
  const times = [await new Promise(requestAnimationFrame)];
  while (times.at(-1) - times[0] < watchedMs) times.push(await new Promise(requestAnimationFrame));
  return times;
}"""


def keep_sending(client: httpx.Client, wifi: list, n_devices: int, done: threading.Event) -> None:
    """Every device sends a scan from a new random spot every five seconds."""
    turns, start_s = count(), monotonic()
    for batch in count(1):
        scans = [
            {"device": f"device {turn % n_devices}", "wifi": wifi[turn % len(wifi)]}
            for turn in islice(turns, n_devices // (SCAN_INTERVAL_S * BATCHES_PER_S))
        ]
        client.post(f"{SITE}/locate", json=scans).raise_for_status()
        if done.wait(start_s + batch / BATCHES_PER_S - monotonic()):
            return


def measure(page: Page, client: httpx.Client, wifi: list, n_devices: int) -> None:
    done = threading.Event()
    sender = threading.Thread(
        target=keep_sending, args=(client, wifi, n_devices, done), daemon=True
    )
    sender.start()
    page.locator("dd").get_by_text(f"{n_devices:,}", exact=True).wait_for()
    page.wait_for_timeout(1000 * SCAN_INTERVAL_S)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    gaps_ms = np.diff(page.evaluate(FRAME_TIMES, WATCHED_MS))
    metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
    busy = metrics["TaskDuration"] / (gaps_ms.sum() / 1000)
    done.set()
    sender.join()
    median_ms, slow_ms = np.percentile(gaps_ms, [50, 95])
    rate = 1000 / gaps_ms.mean()
    print(f"| {n_devices:,} | {rate:.0f} | {median_ms:.1f} ms | {slow_ms:.1f} ms | {busy:.0%} |")


def main(folder: Path) -> None:
    building = Building.office(n_floors=1)
    wayfix.fit(people.survey(building)).save(folder / "site.wayfix")
    traffic = people.traffic(building, n_stays=1999, scans_per_stay=1)
    wifi = [traffic.as_dict(row) for row in range(len(traffic))]
    create = [*WAYFIX, "token", "create", "--site", "*", "--role", "admin", "--data", folder]
    token = subprocess.check_output(create, text=True).strip()
    serve = [*WAYFIX, "serve", folder / "site.wayfix", "--data", folder, "--port", "0"]
    server = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        url = server.stdout.readline().split()[-1]
        headers = {"Authorization": f"Bearer {token}"}
        client = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)
        client.patch(SITE, json={"paused": True}).raise_for_status()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(f"{url}/#token={token}")
            print("| Devices | Frames a second | Median frame | 95th percentile | Main thread |")
            print("|---" * 5 + "|")
            for n_devices in N_DEVICES:
                measure(page, client, wifi, n_devices)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
