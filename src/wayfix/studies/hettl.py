"""The experiments of Gidey et al. (2022), from a survey to the last period of a history."""

from typing import Any

import numpy as np

from wayfix import methods
from wayfix.analysis.periods import read_history
from wayfix.core.progress import Progress, share, silent
from wayfix.core.scans import Scans
from wayfix.reports.page import Section, plotting
from wayfix.reports.tables import Table
from wayfix.studies.hettl_bound import bound_section
from wayfix.studies.hettl_space import SHARES, correlation_section, variance_section
from wayfix.studies.results import PUBLISHED, Study, add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, LABELS, Split, Trial, positioned

MAX_SCANS = 3000  # In each of survey, target and test: there are 80 fits to make.
CLASSIFIERS = ("tree", "knn", "svm", "logistic", "forest", "mlp")
PROPOSED, DEFAULT_CLASSIFIER = "HetTL", methods.HetTL().classifier
SPACES: dict[str, dict[str, Any]] = {
    **{f"{kept:.0%}": {"share": kept, "threshold": 1} for kept in SHARES},
    "Two": {"n_components": 2, "threshold": 1},
    "Hybrid": {},
}
THRESHOLDS = (0.5, 0.7, 0.9, 0.95, 1)
Grid = dict[str, list[Trial]]  # By row, a trial for each of the spaces.


def run(data: str, seed: int = 0, progress: Progress = silent) -> Study:
    """The whole study, on uji-library, uminho or any table with positions and times."""
    history = read_history(data)
    period = history.periods[-1]
    survey, target, test = (
        positioned(scans, MAX_SCANS, seed)
        for scans in (history.survey, period.traffic, period.test)
    )
    split, target = Split(survey, [test], seed), target.without_places()
    engine = split.run_engine()
    adapted = split.test_model(engine.fitted.adapt(target))
    progress(0.3)
    grids = {
        "before": _grid(split, None, engine, progress),
        "after": _grid(split, target, adapted, progress),
    }
    with plotting():
        sections = [
            _transfer_section(grids),
            _weights_section(split, target, grids),
            variance_section(split, target),
            correlation_section(split, _threshold_table(split, target, adapted)),
            bound_section(seed),
        ]
    progress(0.1)
    heard = [set(scans.heard_aps()) for scans in (survey, target)]
    return Study(
        "Heterogeneous transfer learning, rerun",
        f"Gidey et al., Sensors 22(15):5840, 2022, whose data are private. Here {len(survey):,} "
        f"survey scans are transferred to {len(target):,} unlabelled scans of period {period.name} "
        f"and tested on {len(test):,} others, with a cap of {MAX_SCANS:,} each. The source hears "
        f"{len(heard[0])} access points, the target {len(heard[1])}, and both "
        f"{len(heard[0] & heard[1])}. The figures below are MAE. Data: {history.credit or data}",
        {
            f"{label}, {stage}": f"{grid[label][-1].scores.manhattan_m:.2f} m"
            for label in (PROPOSED, ENGINE)
            for stage, grid in grids.items()
        },
        sections,
    )


def _grid(split: Split, target: Scans | None, engine: Trial, progress: Progress) -> Grid:
    systems = (
        methods.HetTL(classifier=n, **space) for n in CLASSIFIERS for space in SPACES.values()
    )
    trials = iter(split.run_each(systems, target, share(progress, 0.3)))
    grid = {LABELS[name]: [next(trials) for _ in SPACES] for name in CLASSIFIERS}
    return grid | {PROPOSED: grid[LABELS[DEFAULT_CLASSIFIER]], ENGINE: [engine] * len(SPACES)}


def _series(grid: Grid, score: str) -> dict[str, list[float]]:
    return {label: [getattr(t.scores, score) for t in trials] for label, trials in grid.items()}


def _transfer_section(grids: dict[str, Grid]) -> Section:
    figure, axes = panels(2, 3.8, same_scale=True)
    keys = {LABELS[name]: name for name in CLASSIFIERS} | {PROPOSED: "proposed"}
    tables = []
    for panel, (stage, grid) in zip(axes, grids.items(), strict=True):
        title, errors_m = f"{stage.capitalize()} transfer", _series(grid, "manhattan_m")
        lines = {label: values for label, values in errors_m.items() if label != PROPOSED}
        draw_lines(panel, list(SPACES), lines, title=title)
        published = PUBLISHED["hettl"][stage]
        tables += [
            table(
                f"{title}, MAE in metres",
                [*SPACES, *(f"Paper, {space}" for space in SPACES)],
                {label: v + published.get(keys.get(label), []) for label, v in errors_m.items()},
            ),
            table(f"{title}, Euclidean error in metres", SPACES, _series(grid, "mean_m")),
        ]
    axes[0].set_ylabel("MAE, m")
    return Section(
        "Before and after transfer (Tables 6 to 8, Figures 9 and 10)",
        "MAE is the mean of |dx| + |dy| from the winning point. The columns are PCA by share of "
        "variance, two components, and the hybrid of pruning and PCA. Transfer keeps the access "
        "points that both domains hear, fits the space on both, and weighs the source. The paper "
        f"names no classifier for its own row; ours is {LABELS[DEFAULT_CLASSIFIER].lower()}. "
        "Its figures are from another building, so compare their order and not their size.",
        [add_legend(figure)],
        tables,
    )


def _weights_section(split: Split, target: Scans, grids: dict[str, Grid]) -> Section:
    rows: dict[str, list[Any]] = {}
    unweighted = (methods.HetTL(classifier=name, weighted=False) for name in CLASSIFIERS)
    for name, plain in zip(CLASSIFIERS, split.run_each(unweighted, target), strict=True):
        trials = (grids["before"][LABELS[name]][-1], plain, grids["after"][LABELS[name]][-1])
        before_m, plain_m, after_m = (trial.scores.manhattan_m for trial in trials)
        paper = _gain(*(PUBLISHED["hettl"][stage][name][-1] for stage in grids))
        gains = _gain(plain_m, after_m), _gain(before_m, after_m)
        rows[LABELS[name]] = [before_m, plain_m, after_m, *gains, paper]
    before_m, after_m = (grid[ENGINE][-1].scores.manhattan_m for grid in grids.values())
    rows[ENGINE] = [before_m, None, after_m, None, _gain(before_m, after_m)]
    header = ["Before, m", "Common space, m", "And weights, m", "Gain from weights, %"]
    weights = grids["after"][PROPOSED][-1].fitted.weights_
    return Section(
        "What the weights add",
        "The hybrid, with its features held fixed. Scaled to a mean of 1, the weights run from "
        f"{weights.min():.2f} to {weights.max():.2f}.",
        tables=[table("Gain in MAE", [*header, "Whole gain, %", "Paper's whole gain, %"], rows)],
    )


def _gain(before_m: Any, after_m: Any) -> float:
    return 100 * (1 - after_m / before_m) if before_m else np.nan


def _threshold_table(split: Split, target: Scans, engine: Trial) -> Table:
    rows: dict[str, list[Any]] = {}
    trials = split.run_each((methods.HetTL(threshold=t) for t in THRESHOLDS), target)
    for threshold, trial in zip(THRESHOLDS, trials, strict=True):
        _, pruner, pca = trial.fitted.steps_[-1]
        counts = [pruner.get_support().sum(), pca.n_components_]
        rows[f"Threshold {threshold}"] = [*counts, trial.scores.manhattan_m, trial.scores.mean_m]
    rows[ENGINE] = [None, None, engine.scores.manhattan_m, engine.scores.mean_m]
    header = ["Access points", "Components", "MAE, m", "Euclidean, m"]
    return table("Pruning, after transfer", header, rows)
