"""Clients of one site: datagrams, the live stream, and steady load in the background."""

import csv
import itertools
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from support.waiting import POLL_S

SITE = "/v1/sites/default"
_numbers = itertools.count()


def survey_scan():
    """A scan like no other, which its `visit` names."""
    number = next(_numbers)
    wifi = {"hall-ap": -40 - number % 2 * 40, "attic-ap": -80 + number % 2 * 40 - number % 7}
    return {"wifi": wifi, "room": ("hall", "attic")[number % 2], "visit": f"v{number}"}


def stored_visits(client):
    table = client.get(f"{SITE}/survey").raise_for_status().text
    return [row["visit"] for row in csv.DictReader(table.splitlines())]


def datagram(server, token, scan, timeout_s=60):
    """The reply; or None, as soon as the server has ended or the time is up."""
    process, deadline_s = server.process, time.monotonic() + timeout_s
    with socket.socket(type=socket.SOCK_DGRAM) as channel, suppress(OSError):
        channel.settimeout(POLL_S)
        channel.connect(server.udp)
        channel.send(json.dumps(scan | {"site": "default", "token": token}).encode().ljust(1000))
        while process.poll() is None and time.monotonic() < deadline_s:
            with suppress(TimeoutError):
                return json.loads(channel.recv(65_535))


@contextmanager
def repeating(*steps):
    """Run each step over and over, in a thread of its own. What one raises is raised at the end."""
    done = threading.Event()

    def repeat(step):
        while not done.is_set():
            step()

    with ThreadPoolExecutor(len(steps)) as threads:
        runs = [threads.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            done.set()
            for run in runs:
                run.result()


class Surveyor:
    """Sends new survey scans, and notes which of them the server answered for."""

    def __init__(self, server):
        self._server, self._token = server, server.token("default", "surveyor")
        self._client = server.client(self._token)
        self.over_http, self.over_udp, self.refusals = [], [], []

    def post(self):
        scans = [survey_scan() for _ in range(3)]
        try:
            response = self._client.post(f"{SITE}/survey", json=scans)
        except httpx.TransportError:
            return time.sleep(POLL_S)
        if response.is_success:
            self.over_http += [scan["visit"] for scan in scans]
        else:
            self.refusals.append((response.status_code, response.text))

    def send(self):
        scan = survey_scan()
        reply = datagram(self._server, self._token, scan | {"id": scan["visit"]}) or {}
        if reply.get("stored"):
            self.over_udp.append(reply["id"])
        elif reply:
            self.refusals.append((reply["status"], reply["error"]))
        else:
            time.sleep(POLL_S)

    def progress(self, count=5):
        """A condition: that this many more scans were acknowledged each way."""
        n_http, n_udp = len(self.over_http), len(self.over_udp)
        return lambda: min(len(self.over_http) - n_http, len(self.over_udp) - n_udp) >= count

    @property
    def acknowledged(self):
        return {*self.over_http, *self.over_udp}


class Stream:
    """Follows the live stream until it ends, well (`is_over`) or badly (`error`)."""

    def __init__(self, client):
        self.events, self.is_over, self.error = [], False, None
        threading.Thread(target=self._follow, args=[client], daemon=True).start()

    @property
    def fixes(self):
        return [fix for name, data in list(self.events) if name == "fixes" for fix in data]

    def _follow(self, client):
        try:
            with client.stream("GET", f"{SITE}/live", headers={"Accept": "text/event-stream"}) as r:
                for line in r.raise_for_status().iter_lines():
                    field, _, value = line.partition(":")
                    if field == "event":
                        name = value.strip()
                    elif field == "data":
                        self.events.append((name, json.loads(value)))
            self.is_over = True
        except httpx.HTTPError as error:
            self.error = error
