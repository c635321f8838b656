"""A simulated campus: the cost of fitting and of a scan, and accuracy where it is split."""

import argparse
import resource
from pathlib import Path
from time import process_time

from peers import print_header, print_row

import wayfix
from wayfix.simulate.campus import Campus

N_BATCH, N_SINGLE = 20_000, 1000


def peak_memory() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB"  # On Linux.


def fit(n_buildings: int, method: str, path: Path, *, named: bool) -> None:
    survey = Campus(n_buildings).survey()
    survey = survey if named else survey.with_labels(building=None)
    start_s = process_time()
    model = wayfix.fit(survey, method=method)
    model.save(path)
    print_header("Survey", "Parts", "Processor time", "Peak memory", "File")
    print_row(
        repr(survey).strip("<>"),
        str(len(model.parts())),
        f"{process_time() - start_s:,.0f} s",
        peak_memory(),
        f"{path.stat().st_size / 1e6:,.0f} MB",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fit", "locate", "seams"])
    parser.add_argument("model", nargs="?", type=Path, help="The file that fit writes for locate.")
    parser.add_argument("--buildings", type=int, default=100)
    parser.add_argument("--method", default="wayfix")
    parser.add_argument("--unnamed", action="store_true", help="Drop the building column.")
    arguments = parser.parse_args()
    if arguments.job == "fit":
        fit(arguments.buildings, arguments.method, arguments.model, named=not arguments.unnamed)
