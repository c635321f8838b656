"""The report of `evaluate`: error curve, errors on each floor, and confused rooms."""

import os
from collections import Counter
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

from wayfix.analysis.evaluation import Evaluation
from wayfix.core.arrays import Ints
from wayfix.core.names import natural_order
from wayfix.reports.page import GREY, RED, WIDTH_IN, Section, plotting, write_page
from wayfix.reports.tables import Table, evaluation_tables, figure_text

HEADLINES = {
    "mean_m": "Mean error",
    "median_m": "Median error",
    "floor_rate": "Right floor",
    "room_rate": "Right room",
    "radius_rate": "Within the 90% radius",
}
MAX_FLOORS_DRAWN, MAX_SCANS_DRAWN = 40, 600
MAX_ROOMS_IN_GRID, MAX_CONFUSIONS = 12, 15


def write_report(evaluation: Evaluation, path: str | os.PathLike[str], subtitle: str = "") -> None:
    scores = evaluation.overall._asdict()
    headlines = {
        heading: figure_text(name, scores[name]) + " m" * name.endswith("_m")
        for name, heading in HEADLINES.items()
        if scores[name] is not None
    }
    with plotting():
        write_page(path, "Accuracy", subtitle, headlines, sections({"wayfix": evaluation}))


def sections(evaluations: Mapping[str, Evaluation]) -> list[Section]:
    """All about the first evaluation; the others join it in the error curve."""
    evaluation = next(iter(evaluations.values()))
    found = []
    if evaluation.overall.mean_m is not None:
        found += [
            Section(
                "Error curve",
                "The share of scans located within each distance.",
                [error_curve(evaluations)],
            ),
            Section(
                "Errors on each floor",
                "Lines lead from true positions to answers. A red ring marks a wrong floor.",
                [floor_maps(evaluation)],
            ),
        ]
    if evaluation.overall.room_rate is not None:
        found.append(Section("Rooms", tables=[room_confusion(evaluation)]))
    return [*found, Section("Scores", tables=evaluation_tables(evaluation))]


def error_curve(evaluations: Mapping[str, Evaluation]) -> Figure:
    figure = Figure((WIDTH_IN, 3.4))
    axes, percents = figure.subplots(), np.linspace(0, 100, 201)
    for name, evaluation in evaluations.items():
        label = f"{name}: mean {evaluation.overall.mean_m:.2f} m"
        axes.plot(
            np.nanpercentile(evaluation.errors_m, percents), percents, label=label, linewidth=2
        )
    reach_m = max(np.nanpercentile(e.errors_m, 98) for e in evaluations.values())
    axes.set(xlim=(0, max(reach_m, 1)), ylim=(0, 100), xlabel="Error (m)", ylabel="Scans (%)")
    axes.legend(loc="lower right")
    return figure


def floor_maps(evaluation: Evaluation) -> Figure:
    errors_m = evaluation.errors_m
    floors = {
        name: scored
        for name, rows in evaluation.floor_rows.items()
        if len(scored := rows[~np.isnan(errors_m[rows])])
    } or {"all scans": np.flatnonzero(~np.isnan(errors_m))}
    worst = sorted(floors, key=lambda name: -errors_m[floors[name]].mean())[:MAX_FLOORS_DRAWN]
    floors = {name: rows for name, rows in floors.items() if name in worst}
    n_columns = 1 if len(floors) == 1 else 2 if len(floors) < 9 else 3
    n_rows = -(-len(floors) // n_columns)
    width_m, depth_m = np.median(
        [np.ptp(evaluation.truth.xy_m[rows], axis=0) + 1 for rows in floors.values()], axis=0
    )
    height = 9 / n_columns * np.clip(depth_m / width_m, 0.3, 0.8) + 0.8
    figure = Figure((WIDTH_IN, n_rows * height + 0.6))
    top_m = max(float(np.nanpercentile(errors_m, 95)), 1)
    for index, (name, rows) in enumerate(floors.items()):
        axes = figure.add_subplot(n_rows, n_columns, index + 1)
        axes.set_title(f"{name}: {errors_m[rows].mean():.1f} m")
        dots = _draw_floor(axes, evaluation, rows[:: len(rows) // MAX_SCANS_DRAWN + 1], top_m)
    figure.colorbar(
        dots,
        ax=figure.axes,
        label="Error (m)",
        location="bottom",
        extend="max",
        shrink=0.4,
        aspect=35,
        fraction=0.2 / figure.get_figheight(),
        pad=0.01,
    )
    return figure


def _draw_floor(axes: Axes, evaluation: Evaluation, rows: Ints, top_m: float) -> PathCollection:
    true_m = evaluation.truth.xy_m[rows]
    lines = np.stack([true_m, true_m + evaluation.misses_m[rows]], axis=1)[
        evaluation.fixes.known[rows]
    ]
    axes.add_collection(
        LineCollection(
            list(lines), colors=GREY, linewidths=0.5, alpha=0.6, rasterized=True, zorder=1
        ),
        autolim=False,
    )
    rims = np.where(evaluation.floor_hits[rows] == 0, RED, "none").tolist()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.locator_params(nbins=4)
    return axes.scatter(
        true_m[:, 0],
        true_m[:, 1],
        16,
        evaluation.errors_m[rows],
        cmap="viridis",
        vmin=0,
        vmax=top_m,
        edgecolors=rims,
        rasterized=True,
    )


def room_confusion(evaluation: Evaluation) -> Table:
    """A grid of true against answered rooms or, with many rooms, the commonest mistakes."""
    scored = ~np.isnan(evaluation.room_hits)
    truths = evaluation.truth.room[scored]
    answers = np.where(evaluation.room_hits[scored] == 1, truths, evaluation.fixes.room[scored])
    pairs, totals = (
        Counter((t, a or "(none)") for t, a in zip(truths, answers, strict=True)),
        Counter(truths),
    )
    rooms = sorted(totals, key=natural_order)
    columns = rooms + sorted({answer for _, answer in pairs} - set(rooms), key=natural_order)
    if len(columns) <= MAX_ROOMS_IN_GRID:
        rows = [[room, *(str(pairs[room, answer] or "") for answer in columns)] for room in rooms]
        return Table(
            "Room confusion: scans by true room (rows) and answer (columns)", ["", *columns], rows
        )
    mistakes = [(t, a, count) for (t, a), count in pairs.most_common() if t != a][:MAX_CONFUSIONS]
    return Table(
        "Room confusion: the commonest mistakes",
        ["True room", "Answer", "Scans", "Share of the room's scans"],
        [[t, a, f"{count:,}", f"{count / totals[t]:.0%}"] for t, a, count in mistakes],
    )
