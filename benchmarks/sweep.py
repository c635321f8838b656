"""CPU time of each feature in Python and as a command, on simulated sites of three sizes.

    python benchmarks/sweep.py [PATTERN...] [--folder DIR] [--cap SECONDS]

From usual to ten-times, the scans, spots, rooms and access points all grow tenfold. Each job runs
in a process of its own, on one thread. `--folder` keeps the models for the next run. Needs Linux.
"""

import argparse
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}

import numpy as np
from peers import print_header, print_row

import wayfix
from wayfix.analysis.periods import by_time
from wayfix.formats import geojson, write_fixes, write_scans
from wayfix.model.catalogue import METHODS
from wayfix.presence.home import Home
from wayfix.presence.learning import advice
from wayfix.reports import accuracy, timeline
from wayfix.reports.inspection import sections
from wayfix.simulate.campus import Campus

# Floors, metres along each, routers on each, and scans.
SIZES = {"small": (1, 18, 6, 200), "usual": (1, 60, 20, 1000), "ten-times": (5, 120, 40, 10_000)}
TABLES = ("csv", "long.csv", "csv.gz", "jsonl", "parquet", "long.parquet", "xlsx")
SEED = 77
# Loaded beforehand, since the time of an import would hide how a job grows.
LATE_IMPORTS = (
    *(f"wayfix.formats.{name}" for name in ("memory", "parquet", "sinks", "workbook")),
    *(f"wayfix.methods.{name}" for name in ("adapter", "reduced", "transfer")),
    "wayfix.model.updating",
    "chardet",
    "skops.io",
    "xlsxwriter",
)


class Site:
    def __init__(self, size, folder):
        n_floors, length_m, n_routers, n_scans = SIZES[size]
        self.folder = Path(folder, size)
        self.folder.mkdir(parents=True, exist_ok=True)
        campus = partial(Campus, 1, n_floors, (length_m, 18), n_routers, seed=SEED)
        self.survey = with_rooms(campus().survey(n_scans))
        self.traffic = with_rooms(campus().traffic(n_scans // 5, 5, SEED))
        self.later = campus(renewed_share=0.2).traffic(n_scans // 5, 5, SEED).without_places()

    def file(self, name, write):
        if not (path := self.folder / name).exists():
            write(path)
        return path

    def table(self, form):
        return self.file(f"survey.{form}", partial(write_scans, self.survey, long="long" in form))

    def dicts(self):
        return list(map(json.loads, self.table("jsonl").read_text().splitlines()))

    def fit(self, method, path):
        wayfix.fit(self.survey, method=method).save(path)

    def model_file(self, method="wayfix"):
        return self.file(f"{method}.wayfix", partial(self.fit, method))

    def model(self, method="wayfix"):
        return wayfix.Model.from_bytes(self.model_file(method).read_bytes())

    def history(self):
        months = np.arange(len(self.traffic)) * 3 // len(self.traffic)
        return by_time(self.traffic.with_labels(time_s=self.traffic.time_s + 1e7 * months), "month")

    def home(self):
        home = Home(self.folder / "home.wayfix")
        wayfix.fit(self.survey.with_labels(xy_m=np.nan), method="knn").save(home.path)
        return home


def with_rooms(scans):
    cells = np.column_stack([scans.floor, (scans.xy_m // (6, 9)).astype(int)])
    return scans.with_labels(room=["room {}.{}.{}".format(*cell) for cell in cells])


def command(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([sys.executable, "-m", "wayfix", *arguments], check=True, **quiet)


def jobs(s):
    """Each job's name, and what prepares it: that returns a function and its arguments."""
    out, pin = s.folder / "out", geojson.read_pin(["0,0,48,11", "30,0,48,11.0004"])
    for form in TABLES:
        write = partial(write_scans, long="long" in form)
        yield f"write {form}", lambda w=write, f=form: (w, s.survey, f"{out}.{f}")
        yield f"read {form}", lambda form=form: (wayfix.read, s.table(form))
    yield "from_dicts", lambda: (wayfix.Scans.from_dicts, s.dicts())
    yield "from_dicts wide", lambda: (wayfix.Scans.from_dicts, s.survey.to_polars().to_dicts())
    yield "from_frame", lambda: (wayfix.Scans.from_frame, s.survey.to_pandas())
    for method in METHODS:
        yield f"fit {method}", lambda m=method: (s.fit, m, s.folder / f"{m}.wayfix")
        yield f"locate {method}", lambda m=method: (s.model(m).locate, s.traffic)
    for form in ("csv", "jsonl", "parquet", "xlsx"):
        yield (
            f"fixes {form}",
            lambda f=form: (write_fixes, s.model().locate(s.traffic), f"{out}.{f}"),
        )
    yield "fixes geojson", lambda: (geojson.write_geojson, s.model().locate(s.traffic), pin, out)
    yield "track", lambda: (partial(s.model().locate, track=True), s.traffic)
    yield "smooth", lambda: (partial(s.model().locate, smooth=True), s.traffic)
    yield "adapt", lambda: (s.model().adapt, s.later)
    yield "evaluate", lambda: (wayfix.evaluate, s.model(), s.traffic)
    yield "cross-validate knn", lambda: (partial(wayfix.cross_validate, method="knn"), s.survey)
    yield "replay knn", lambda: (partial(wayfix.replay, method="knn"), s.history())
    yield "inspect", lambda: (wayfix.inspect, s.survey)
    yield "inspect against", lambda: (wayfix.inspect, s.survey, s.later)
    for name, report, result in (
        ("accuracy", accuracy, lambda: wayfix.evaluate(s.model(), s.traffic)),
        ("replay", timeline, lambda: wayfix.replay(s.history(), method="knn")),
        ("inspection", sections, lambda: wayfix.inspect(s.survey, s.later)),
    ):
        yield f"report {name}", lambda r=report, result=result: (r.write_report, result(), out)
    yield "presence learn knn", lambda: (s.home().learn, "den", s.traffic[:5])
    yield "presence rename knn", lambda: (s.home().rename, s.survey.room[0], "den")
    yield "presence advice", lambda: (lambda: list(advice(s.survey, s.survey.room[0])),)
    yield "command convert", lambda: (command, "convert", s.table("csv"), "-o", f"{out}.parquet")
    yield "command inspect", lambda: (command, "inspect", s.table("csv"), "--json")
    for name in ("locate", "evaluate"):
        yield f"command {name}", lambda name=name: (command, name, s.model_file(), s.table("csv"))


def cpu_s():
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, whose))


def timed(prepare, cap_s):
    """CPU seconds and peak MiB; None past the cap."""

    def work():
        run, *arguments = prepare()
        start_s = cpu_s()
        signal.setitimer(signal.ITIMER_PROF, cap_s)
        run(*arguments)
        sender.send((cpu_s() - start_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10))

    receiver, sender = get_context("fork").Pipe(duplex=False)
    (process := get_context("fork").Process(target=work)).start()
    sender.close()
    process.join()
    with suppress(EOFError):
        return receiver.recv()
    if process.exitcode != -signal.SIGPROF:
        sys.exit("That job failed.")
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--folder")
    parser.add_argument("--cap", type=float, default=300)
    given, unfitted = parser.parse_args(), set()
    for name in LATE_IMPORTS:
        import_module(name)
    with tempfile.TemporaryDirectory() as scratch:
        sites = [dict(jobs(Site(size, given.folder or scratch))) for size in SIZES]
        print_header("Job", *SIZES, "Growth", "Peak memory")
        for name in sites[0]:
            if name not in unfitted and any(fnmatch(name, pattern) for pattern in given.patterns):
                *_, usual, large = found = [timed(site[name], given.cap) for site in sites]
                cells = [f"{one[0]:.2f} s" if one else f"over {given.cap:g} s" for one in found]
                more = (f"{large[0] / usual[0]:.0f}", f"{large[1]} MiB") if all(found) else ("", "")
                print_row(name, *cells, *more)
                unfitted |= set() if all(found) else {name.replace("fit", "locate")}


if __name__ == "__main__":
    main()
