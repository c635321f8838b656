"""A simulated campus: the cost of fitting and of a scan, and accuracy where it is split."""

import argparse
import resource
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np
from matplotlib.figure import Figure
from peers import knn_error_m, print_header, print_row
from threadpoolctl import threadpool_limits

import wayfix
from wayfix.core.places import nearest
from wayfix.model import partition
from wayfix.model.margins import without_margin
from wayfix.simulate.campus import Campus
from wayfix.simulate.people import PHONES

N_BATCH, N_SINGLE = 20_000, 1000
SEAM_M = 5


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


def best_us(job: Callable[[], object], n_scans: int) -> float:
    times_s = []
    for _ in range(5):
        start_s = process_time()
        job()
        times_s.append(process_time() - start_s)
    return min(times_s) / n_scans * 1e6


def locate(paths: list[Path]) -> None:
    """Scans from all buildings in random order, so that each finds the processor's cache cold."""
    print_header("Buildings", f"{N_BATCH:,} scans, per scan", "One scan", "Peak memory")
    for path in paths:
        model = wayfix.load(path)
        scans = campus_of(model).traffic(N_BATCH)
        dicts = [scans.as_dict(row) for row in range(N_SINGLE)]
        with threadpool_limits(1):
            batch_us = best_us(partial(model.locate, scans), N_BATCH)
            one_us = best_us(lambda m=model, d=dicts: list(map(m.locate_one, d)), N_SINGLE)
        n_buildings = campus_of(model).n_buildings
        print_row(n_buildings, f"{batch_us:.1f} µs", f"{one_us:.0f} µs", peak_memory())


def campus_of(model: wayfix.Model) -> Campus:
    return Campus(round(len(model.ap_ids) / len(Campus(1).ap_ids)))


def score(path: Path) -> None:
    """Plain kNN is told the building, and searches only that one's survey."""
    model = wayfix.load(path)
    campus, rng = campus_of(model), np.random.default_rng(0)
    survey, scans = campus.survey(), campus.traffic(100 * campus.n_buildings)
    fixes = model.locate(scans)
    knn_m = []
    for name in set(scans.building):
        ours, test = survey[survey.building == name], scans[scans.building == name]
        knn_m += [knn_error_m(ours.on_aps(ours.heard_aps()), test, powed=False)] * len(test)
    print_header("Scans", "Error", "Plain kNN in the right building", "Building", "Floor", "Known")
    off_m = np.linalg.norm(fixes.xy_m - scans.xy_m, axis=1)
    print_row(
        f"{len(scans):,} indoors",
        f"{np.nanmean(off_m):.2f} m",
        f"{np.mean(knn_m):.2f} m",
        *hit_rates(fixes, scans),
    )
    xy_m = rng.uniform(0, campus.corners_m.max(axis=0) + campus.size_m, (len(scans), 2))
    beyond_m = (xy_m % np.add(campus.size_m, campus.gap_m) - campus.size_m).max(axis=1)
    from_wall_m = np.minimum(beyond_m, campus.gap_m - beyond_m)
    for least_m in (0, 2, 4):
        spots_m = xy_m[(from_wall_m > least_m) & (from_wall_m <= least_m + 2)]
        phones = rng.integers(len(PHONES), size=len(spots_m))
        between = campus.stays(spots_m, np.zeros_like(phones), phones, 1, seed=2)
        name = f"{len(between):,} outdoors, {least_m} to {least_m + 2} m from the nearer wall"
        print_row(name, "", "", *hit_rates(model.locate(between), between))


def hit_rates(fixes: wayfix.Fixes, truth: wayfix.Scans) -> list[str]:
    hits = fixes.building == truth.building, fixes.floor == truth.floor, fixes.known
    return [f"{hit.mean():.2%}" for hit in hits]


def seams(method: str, plot: Path) -> None:
    """A hall of four parts, beside the same hall forced into one."""
    hall = Campus(1, n_floors=1, size_m=(210, 120), routers_per_floor=150)
    survey, scans = hall.survey(14_000, spacing_m=3), hall.traffic(N_BATCH)
    split = wayfix.fit(survey, method=method)
    with patch.object(partition, "MAX_CELLS", np.inf):
        whole = wayfix.fit(survey, method=method)
    owns = [without_margin(knowledge.survey).xy_m for _, knowledge in split.parts()]
    # A seam runs midway between the spots of the nearest part and those of the next.
    gaps_m = np.sort([nearest(xy_m, scans.xy_m, 1)[0][:, 0] for xy_m in owns], axis=0)
    is_near = (gaps_m[0] + gaps_m[1]) / 2 < SEAM_M
    print_header("Model", f"Within {SEAM_M} m of a seam", "Elsewhere", "Radius holds there", "Else")
    figure = Figure(figsize=(13, 8), layout="constrained")
    for model, (left, right) in zip((split, whole), figure.subplots(2, 2), strict=True):
        fixes, name = model.locate(scans), f"Parts: {len(model.parts())}"
        off_m = np.linalg.norm(fixes.xy_m - scans.xy_m, axis=1)
        sides = is_near, ~is_near
        print_row(
            name,
            *(f"{np.nanmean(off_m[side]):.2f} m" for side in sides),
            *(f"{np.mean(off_m[side] <= fixes.radius[side]):.0%}" for side in sides),
        )
        figure.colorbar(left.hexbin(*scans.xy_m.T, off_m, gridsize=45, vmin=0, vmax=6), label="m")
        left.plot(*scans.xy_m[gaps_m[1] - gaps_m[0] < 1].T, "r,")
        left.set(title=f"{name}: mean error, with the seams in red", aspect=1)
        right.plot(*fixes.xy_m.T, "k.", markersize=1)
        right.set(title="Fixes of evenly spread scans", aspect=1)
    figure.savefig(plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fit", "locate", "score", "seams"])
    parser.add_argument("files", nargs="+", type=Path, help="models; for seams, a PNG to write")
    parser.add_argument("--buildings", type=int, default=100)
    parser.add_argument("--method", default="wayfix")
    parser.add_argument("--unnamed", action="store_true", help="fit without the building column")
    given = parser.parse_args()
    match given.job:
        case "fit":
            fit(given.buildings, given.method, given.files[0], named=not given.unnamed)
        case "locate":
            locate(given.files)
        case "score":
            score(given.files[0])
        case "seams":
            seams(given.method, given.files[0])
