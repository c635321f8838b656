"""Speed on the ujiindoorloc survey, beside peers timed in the same run on the same threads."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import faiss
import numpy as np
from peers import data_set, filled_dbm, print_header, print_row
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

import wayfix
from wayfix.formats import write_scans

N_BATCH, N_SINGLE = 10_000, 100


def best_s(job: Callable[[], object], repeats: int = 5) -> float:
    times_s = []
    for _ in range(repeats):
        start = perf_counter()
        job()
        times_s.append(perf_counter() - start)
    return min(times_s)


def compare(job: str, unit: str, ours: float, peers: dict[str, float]) -> None:
    others = ", ".join(f"{name} {value:,.1f} {unit}" for name, value in peers.items())
    print_row(job, f"{ours:,.1f} {unit}", others, f"{min(peers.values()) / ours:.2f}")


def time_locating(model: wayfix.Model, survey: wayfix.Scans, batch: wayfix.Scans) -> None:
    """The peers get ready-made arrays, while wayfix matches access points by name."""
    table, queries = filled_dbm(survey, survey), filled_dbm(survey, batch)
    index = faiss.IndexFlatL2(table.shape[1])
    index.add(table)
    peers = {
        "faiss": lambda rows: survey.xy_m[index.search(rows, 5)[1]].mean(axis=1),
        "scikit-learn": KNeighborsRegressor(5, algorithm="brute").fit(table, survey.xy_m).predict,
    }
    compare(
        f"{N_BATCH:,} scans, per scan",
        "µs",
        best_s(lambda: model.locate(batch)) / N_BATCH * 1e6,
        {name: best_s(lambda f=f: f(queries), 2) / N_BATCH * 1e6 for name, f in peers.items()},
    )
    dicts, rows = [batch.as_dict(row) for row in range(N_SINGLE)], queries[:N_SINGLE, None]
    compare(
        "One scan",
        "µs",
        best_s(lambda: list(map(model.locate_one, dicts))) / N_SINGLE * 1e6,
        {
            name: best_s(lambda f=f: list(map(f, rows))) / N_SINGLE * 1e6
            for name, f in peers.items()
        },
    )


def time_cold_start(model_path: Path, scan: wayfix.Scans) -> None:
    scan_path = model_path.with_name("scan.csv")
    write_scans(scan, scan_path)
    # As installed for users, with compiled bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def process_ms(*words: object, repeats: int = 7) -> float:
        command = [sys.executable, *map(str, words)]
        return 1e3 * best_s(
            lambda: subprocess.run(command, check=True, capture_output=True, env=env), repeats
        )

    home = "--model", model_path.with_name("home.wayfix")
    outputs = sorted(data_set("ujiindoorloc").parents[1].glob("samples/iw*/*"))
    for output in outputs:
        process_ms("-m", "wayfix", "learn", output.stem, "--from", output, *home, repeats=1)
    where_ms = process_ms("-m", "wayfix", "where", "--from", outputs[1], *home)
    ours_ms = process_ms("-m", "wayfix", "locate", model_path, scan_path)
    peer_ms = process_ms("-c", "import sklearn.neighbors")
    compare("`wayfix locate`, whole process", "ms", ours_ms, {"importing scikit-learn": peer_ms})
    compare("`wayfix where --from`, likewise", "ms", where_ms, {"importing scikit-learn": peer_ms})


def time_growth(survey: wayfix.Scans, batch: wayfix.Scans) -> None:
    survey, batch = (scans[scans.building == "0"] for scans in (survey, batch))
    models = [wayfix.fit(wayfix.Scans.concat([survey] * times)) for times in (10, 1)]
    large, usual = (best_s(lambda m=m: m.locate(batch), 15) / len(batch) * 1e6 for m in models)
    compare("One building, ten times the survey, per scan", "µs", large, {"as it is": usual})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    n_threads = parser.parse_args().threads
    survey, test = (wayfix.read(data_set("ujiindoorloc"), part=part) for part in ("train", "test"))
    batch = test[np.arange(N_BATCH) % len(test)]
    print_header("Job", "wayfix", "Peers", "Times as fast")
    with threadpool_limits(n_threads), tempfile.TemporaryDirectory() as folder:
        path, table = Path(folder, "uji.wayfix"), filled_dbm(survey, survey)
        forest = RandomForestRegressor(100, n_jobs=n_threads)
        fit_s = best_s(lambda: wayfix.fit(survey).save(path), 1)
        compare(
            "Fit",
            "s",
            fit_s,
            {"100-tree forest": best_s(lambda: forest.fit(table, survey.xy_m), 1)},
        )
        time_locating(wayfix.load(path), survey, batch)
        time_cold_start(path, test[0])
        time_growth(survey, batch)
        print(f"\nThreads: {n_threads}. Model file: {path.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
