"""The server under load on loopback, beside a FastAPI route that calls scikit-learn's kNN."""

import argparse
import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import orjson
import psutil
import uvloop
from load import Crowd, Run, over_http, over_udp
from peers import data_set, print_header, print_row

import wayfix

N_CLIENTS, N_DEVICES, UDP_WINDOW = 32, 1024, 128
WAYFIX = sys.executable, "-m", "wayfix"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(port: int, *command: object) -> Iterator[psutil.Process]:
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False, timeout=60)
                break
            time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        process.wait()


def check(run: Run, model: wayfix.Model, site: httpx.Client) -> str:
    """Compare some devices' every answer with the library's track, and with the stored history."""
    misses_m = []
    for device, replies in run.kept.items():
        query = {"device": f"{run.crowd.prefix}{device}", "limit": 100_000}
        stored, state = site.get("history", params=query).json(), None
        for (number, reply), entry in zip(sorted(replies), stored, strict=True):
            scan, fix = orjson.loads(run.crowd.scan(number)), orjson.loads(reply)
            assert (entry["time"], entry["x"], entry["y"]) == (scan["time"], fix["x"], fix["y"])
            state = model.track(state, scan["wifi"], scan["time"])
            assert (state.fix.known, state.fix.floor) == (fix["known"], fix["floor"])
            if fix["known"]:
                misses_m.append(np.hypot(state.fix.x - fix["x"], state.fix.y - fix["y"]))
    return f"{len(misses_m):,}, at most {1000 * max(misses_m):.0f} mm off"


def report(name: str, run: Run, peers: list[Run], checked: str) -> None:
    ratios = (f"{run.rate / peer.rate:.1f}" for peer in peers)
    delays = (f"{1000 * s:,.1f} ms" for s in np.percentile(run.delays_s, [50, 99]))
    print_row(name, f"{run.rate:,.0f}", *ratios, *delays, run.sent - len(run.delays_s), checked)


async def sample_memory(process: psutil.Process, seconds: float, megabytes: list[float]) -> None:
    for _ in range(10):
        await asyncio.sleep(seconds / 10)
        family = [process, *process.children(recursive=True)]
        megabytes.append(sum(each.memory_info().rss for each in family) / 1e6)


async def measure(options: argparse.Namespace, folder: Path) -> None:
    test, seconds = wayfix.read(data_set("ujiindoorloc"), part="test"), options.seconds
    path = options.model or folder / "uji.wayfix"
    if not options.model:
        wayfix.fit(wayfix.read(data_set("ujiindoorloc"), part="train")).save(path)
    model, port = wayfix.load(path), free_port()
    peers, script = [], Path(__file__).with_name("knn_server.py")
    for n_threads in (1, os.cpu_count()):
        with serving(port, sys.executable, script, port, n_threads):
            peers.append(await over_http(port, "", Crowd(test, N_DEVICES, "p"), seconds, N_CLIENTS))
    ratios = "Times the peer on one thread", "On all cores"
    print_header("", "Scans a second", *ratios, "Median", "p99", "Lost", "Answers checked")
    report("Peer, on one thread", peers[0], peers, "")
    report("Peer, on all cores", peers[1], peers, "")

    store = ["--data", str(folder), *(["--database", options.database] if options.database else [])]
    create = *WAYFIX, "token", "create", "--site", "default", *store, "--role"
    token, admin = (
        subprocess.check_output([*create, r], text=True).strip() for r in ("device", "admin")
    )
    url, headers = f"http://127.0.0.1:{port}/v1/sites/default", {"Authorization": f"Bearer {admin}"}
    site = httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60)
    flags = "--port", port, "--udp-port", port, "--workers", options.workers
    with serving(port, *WAYFIX, "serve", path, *store, *flags) as server:
        site.patch(url, json={"paused": True})  # So that one model gives all the answers.
        await over_http(port, token, Crowd(test, N_DEVICES, "warm"), 2, N_CLIENTS)
        before, runs = site.get("live").json()["sequence"], {}
        runs["HTTP"] = await over_http(port, token, Crowd(test, N_DEVICES, "h"), seconds, N_CLIENTS)
        runs["HTTP, one client"] = await over_http(port, token, Crowd(test, N_DEVICES, "o"), 3, 1)
        runs["UDP"] = await over_udp(port, token, Crowd(test, N_DEVICES, "u"), seconds, UDP_WINDOW)
        runs["UDP, sent at half that rate"] = await over_udp(
            port, token, Crowd(test, N_DEVICES, "p"), seconds, rate=runs["UDP"].rate / 2
        )
        megabytes: list[float] = []
        if soak_s := 60 * options.soak_minutes:
            runs[f"HTTP for {options.soak_minutes:g} minutes"], _ = await asyncio.gather(
                over_http(port, token, Crowd(test, N_DEVICES, "s"), soak_s, N_CLIENTS),
                sample_memory(server, soak_s, megabytes),
            )
        n_stored = site.get("live").json()["sequence"] - before
        for name, run in runs.items():
            report(name, run, peers, check(run, model, site))
    print(f"\nStored {n_stored:,} of {sum(run.sent for run in runs.values()):,} scans.")
    if megabytes:
        print("Memory at each tenth of the long run, in MB:", *(f"{mb:.0f}" for mb in megabytes))
    if not options.database:
        print(f"Database: {(folder / 'wayfix.db').stat().st_size / n_stored:.0f} bytes a scan.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--soak-minutes", type=float, default=0)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--database", help="The URL of an empty PostgreSQL database.")
    parser.add_argument("--model", type=Path, help="ujiindoorloc's, to save fitting it.")
    with tempfile.TemporaryDirectory() as folder:
        uvloop.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
