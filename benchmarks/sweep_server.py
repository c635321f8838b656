"""CPU time of the server's routes beside locating, on the sweep's sites and SQLite.

    python benchmarks/sweep_server.py [--folder DIR]

The history is filled with copies of one stored scan, 10,000 to a device, and the server gets more
sites, which are empty. Needs Linux.
"""

import argparse
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
from peers import print_header, print_row
from server import WAYFIX, free_port, serving
from sweep import SIZES, Site, command, cpu_s

from wayfix.server.storage.database import FILE_NAME

STORED_SCANS = dict(zip(SIZES, (50, 50_000, 500_000), strict=True))
SITES = dict(zip(SIZES, (1, 100, 1000), strict=True))
IDLE_S = 5
COPIES = """
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :count)
    INSERT INTO history SELECT site_id, sequence + i, 'd' || (i % (:count / 10000 + 1)),
        time_s - :count - 1 + i, received_s, checksum, is_late, sighting, wifi FROM history, n
"""


def fill(data, count):
    with closing(sqlite3.connect(Path(data, FILE_NAME), timeout=60)) as database, database:
        database.execute(COPIES, {"count": count - 1})
        database.execute("UPDATE sites SET sequence = ?, looked_sequence = ?", (count, count))


def sweep(site, n_stored, n_sites, data):
    """Each job's name and CPU seconds."""
    port, store = free_port(), ("--data", data)
    with serving(port, *WAYFIX, "serve", site.model_file(), "--port", port, *store) as server:
        making = [*WAYFIX, "token", "create", "--site", "*", "--role", "admin", *store]
        token = subprocess.check_output(making, text=True).strip()
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}/v1/sites/default/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=600,
            trust_env=False,
        )

        def cost_s(method, path, repeats=1, **request):
            start_s = sum(server.cpu_times()[:2])
            for _ in range(repeats):
                client.request(method, path, **request).raise_for_status()
            return (sum(server.cpu_times()[:2]) - start_s) / repeats

        wifi = dict(list(site.traffic.as_dict(0).items())[:10])
        cost_s("POST", "locate", json={"device": "d0", "wifi": wifi, "time": time.time()})
        fill(data, n_stored)
        every_site = f"http://127.0.0.1:{port}/v1/sites"
        for number in range(1, n_sites):
            cost_s("POST", every_site, json={"name": f"site {number}"})
        start_s = sum(server.cpu_times()[:2])
        time.sleep(IDLE_S)
        yield "an idle second", (sum(server.cpu_times()[:2]) - start_s) / IDLE_S
        yield "list all sites", cost_s("GET", every_site, repeats=10)
        for name, path in {
            "/healthz": f"http://127.0.0.1:{port}/healthz",
            "site": str(client.base_url).rstrip("/"),
            "last position": "devices/d0",
            "all last positions": "devices",
            "history, last 50": "history?device=d0&limit=50",
            "history, 50 since a time": "history?device=d0&limit=50&since=1000000000",
        }.items():
            yield name, cost_s("GET", path, repeats=100)
        yield "export a device", cost_s("GET", "export?device=d0")
        yield "health, first", cost_s("GET", "health")
        yield "health, again", cost_s("GET", "health", repeats=10)
        yield "signal map", cost_s("GET", f"signal?ap={next(iter(wifi))}", repeats=10)
        start_s = cpu_s()
        command("backup", "-o", Path(data, "backup.db"), *store)
        yield "wayfix backup", cpu_s() - start_s
        yield "erase a device", cost_s("DELETE", "devices/d0")
        # Last, as it starts a fit, which is another process's work and is not counted.
        yield (
            "upload the survey",
            cost_s("POST", "survey/file", content=site.table("csv").read_bytes()),
        )
        yield "export the survey", cost_s("GET", "survey")
        yield "coverage", cost_s("GET", "coverage")
        yield "remove a room", cost_s("DELETE", "survey", params={"room": site.survey.room[0]})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder")
    folder, columns = parser.parse_args().folder, []
    with tempfile.TemporaryDirectory() as scratch:
        for size, n_stored in STORED_SCANS.items():
            site = Site(size, folder or scratch)
            columns.append(
                dict(sweep(site, n_stored, SITES[size], str(Path(scratch, f"data-{size}"))))
            )
    print_header(
        "Job", *(f"{size}, {n:,} stored, {SITES[size]:,} sites" for size, n in STORED_SCANS.items())
    )
    for name in columns[0]:
        print_row(name, *(f"{column[name] * 1000:,.1f} ms" for column in columns))


if __name__ == "__main__":
    main()
