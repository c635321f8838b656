"""The memory, time and temporary disk of `wayfix locate` on many simulated campus scans.

    python benchmarks/stream.py campus.wayfix --scans 10000000 --format parquet

The model is one of `simulate.campus.Campus(BUILDINGS, FLOORS)`. Parquet is read from a file, and
the other formats through a pipe. One batch of scans is repeated under new names; in long tables,
each time earlier than the last. `--track` and `--smooth` are passed on, and get five scans from
each spot. Needs Linux.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

FORMATS = ("parquet", "long.csv", "long.csv.gz", "wide.csv", "jsonl")
BATCH_SCANS = 50_000


def write(form, n_scans, n_buildings, n_floors, scans_per_stay):
    """Put the scans on standard output."""
    import polars as pl

    from wayfix.formats import sinks, write_scans
    from wayfix.simulate.campus import Campus

    n_stays = min(BATCH_SCANS, n_scans) // scans_per_stay
    scans = Campus(n_buildings, n_floors).traffic(n_stays, scans_per_stay).without_places()
    starts, out = range(0, n_scans, len(scans)), sys.stdout.buffer
    if form in ("wide.csv", "jsonl"):
        with tempfile.TemporaryDirectory() as folder:
            write_scans(scans, path := Path(folder, f"batch.{form}"))
            data = path.read_bytes()
        for start in starts:
            out.write(data[data.index(b"\n") + 1 :] if start and form == "wide.csv" else data)
        return
    batch = scans.to_polars(long=True).rechunk()
    frames = (
        batch.with_columns(pl.col("scan") + start, pl.col("time") - pl.duration(minutes=2 * start))
        for start in starts
    )
    pieces = (piece for frame in frames for piece in frame.iter_slices(500_000))
    if form == "parquet":
        sinks.write_frames(pieces, out, "parquet")
        return
    with gzip.open(out, "wb", compresslevel=1) if form.endswith(".gz") else out as file:
        for number, piece in enumerate(pieces):
            file.write(piece.write_csv(include_header=not number).encode())


def temporary_bytes(pid):
    """The size of its files that have no name, each once though it be open twice."""
    with suppress(OSError):
        files = Path(f"/proc/{pid}/fd").iterdir()
        unnamed = (f.stat() for f in files if str(f.readlink()).endswith("(deleted)"))
        return sum({stat.st_ino: stat.st_size for stat in unnamed}.values())
    return 0


def measure(model, form, folder, options):
    # Written by another process, or its memory would be inherited and counted.
    writing = [sys.executable, *sys.argv, "--write", "--format", form]
    source, fixes, pipe = "-", Path(folder, "fixes.csv"), None
    if form == "parquet":
        with (source := Path(folder, "scans.parquet")).open("wb") as file:
            subprocess.run(writing, stdout=file, check=True)
    else:
        pipe = subprocess.Popen(writing, stdout=subprocess.PIPE).stdout
    command = [sys.executable, "-m", "wayfix", "locate", model, source, "-o", fixes, *options]
    process, disk_bytes = subprocess.Popen(command, stdin=pipe), 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        disk_bytes = max(disk_bytes, temporary_bytes(process.pid))
        time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit("wayfix locate failed.")
    with fixes.open("rb") as file:
        n_fixes = sum(1 for _ in file) - 1
    cpu_s = usage.ru_utime + usage.ru_stime
    print(
        f"| {form} | {n_fixes:,} | {usage.ru_maxrss / 1024:.0f} MiB | {cpu_s:.0f} s | "
        f"{cpu_s / n_fixes * 1e6:.0f} µs | {disk_bytes / 2**20:,.0f} MiB |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--scans", type=int, default=1_000_000)
    parser.add_argument("--buildings", type=int, default=100)
    parser.add_argument("--floors", type=int, default=5)
    parser.add_argument("--format", nargs="+", choices=FORMATS, default=FORMATS[:1])
    for option in ("--track", "--smooth"):
        parser.add_argument(option, dest="options", action="append_const", const=option, default=[])
    parser.add_argument("--write", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.write:
        write(
            given.format[0], given.scans, given.buildings, given.floors, 5 if given.options else 1
        )
        return
    print("| Input | Fixes | Peak memory | CPU | Per scan | Temporary disk |\n" + "|---" * 6 + "|")
    for form in given.format:
        with tempfile.TemporaryDirectory() as folder:
            measure(given.model, form, folder, given.options)


if __name__ == "__main__":
    main()
