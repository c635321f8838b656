"""The PCA paper's sweeps of its settings, on an area the size of its own."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from wayfix import methods
from wayfix.core.places import nearest
from wayfix.methods.settings import KERNELS, SCHEMES
from wayfix.methods.system import baseline
from wayfix.model.model import Model
from wayfix.reports.page import Section
from wayfix.studies.results import add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, LABELS, Split, Trial

N_POINTS = 70
BEST: dict[str, dict[str, Any]] = {
    "knn": {"k": 1},
    "svm": {"kernel": "linear"},
    "tree": {},
    "forest": {},
}
REDUCTIONS: dict[str, dict[str, Any]] = {"Without PCA": {}, "With PCA": {"share": 0.85}}
COMPONENTS = (1, 2, 4, 8, 12, 18, 25, 40, 60)
K_VALUES, TREE_COUNTS = range(1, 11), range(1, 41)


def classifier(name: str, settings: dict[str, Any] | None = None, **reduction: Any) -> Any:
    """A baseline with the paper's best settings, after PCA if that is given any."""
    steps = [methods.VariancePca(**reduction)] if reduction else []
    return make_pipeline(*steps, baseline(name).set_params(**BEST[name] | (settings or {})))


def sweep_sections(site: Split, model: Model) -> list[Section]:
    split = _busiest_area(site)
    engine = split.test_model(model)

    def errors_m(estimators: Iterable[Any]) -> list[float]:
        return [trial.errors_m.mean() for trial in split.run_each(estimators)]

    by_k = {
        kind: errors_m(classifier("knn", {"k": k}, **r) for k in K_VALUES)
        for kind, r in REDUCTIONS.items()
    }
    by_trees = {
        kind: errors_m(classifier("forest", {"n_trees": n}, **r) for n in TREE_COUNTS)
        for kind, r in REDUCTIONS.items()
    }
    counts = [n for n in COMPONENTS if n <= split.source.shape[1]]
    by_count = {
        LABELS[name]: errors_m(classifier(name, n_components=n) for n in counts) for name in BEST
    }
    area = (
        f"The sweeps use {len(split.places)} points, with {len(split.survey):,} survey scans and "
        f"{len(split.tests[0]):,} test scans; the paper has {N_POINTS} points. They are scored on "
        "the test scans and choose no setting. The default engine is that of the whole site."
    )
    return [
        _sweep(
            "Neighbours (Figure 6)", f"{area} The paper's best is 1.", "k", K_VALUES, by_k, engine
        ),
        _kernel_section(split, engine),
        _sweep(
            "Trees (Figure 11)", "The paper's best is 32.", "trees", TREE_COUNTS, by_trees, engine
        ),
        _sweep("Components", "The paper keeps 18.", "components", counts, by_count, engine),
    ]


def _busiest_area(split: Split) -> Split:
    """The `N_POINTS` around the point that has most test scans near it."""
    if len(split.places) <= N_POINTS:
        return split
    test, points = split.tests[0], split.places.points
    roomless = replace(split.places, room=np.full(len(points), None))
    tested = roomless.index_of(test.with_labels(room=None))
    areas = nearest(points, points, N_POINTS)[1]
    area = areas[np.bincount(tested, minlength=len(points))[areas].sum(axis=1).argmax()]
    surveyed = np.isin(split.places.index_of(split.survey), area)
    return replace(split, survey=split.survey[surveyed], tests=[test[np.isin(tested, area)]])


def _sweep(
    heading: str,
    text: str,
    setting: str,
    values: Any,
    errors_m: dict[str, list[float]],
    engine: Trial,
) -> Section:
    figure, (axes,) = panels(1, 3)
    lines = errors_m | {ENGINE: [engine.errors_m.mean()] * len(values)}
    draw_lines(axes, values, lines, xlabel=setting, ylabel="Mean error, m")
    return Section(
        heading,
        text,
        [add_legend(figure)],
        [table(f"Mean error by {setting}, metres", values, lines)],
    )


def _kernel_section(split: Split, engine: Trial) -> Section:
    trials = {
        f"{kernel}, {scheme}": split.run_each(
            classifier("svm", {"kernel": kernel, "scheme": scheme}, **reduction)
            for reduction in REDUCTIONS.values()
        )
        for kernel, scheme in product(KERNELS, SCHEMES)
    }
    figure, axes = panels(2, 3.8)
    limits_m = np.linspace(0, np.percentile([t[1].errors_m for t in trials.values()], 95), 100)
    for index, (panel, kind) in enumerate(zip(axes, REDUCTIONS, strict=True)):
        curves = {
            label: 100 * (pair[index].errors_m <= limits_m[:, None]).mean(axis=1)
            for label, pair in trials.items()
        }
        draw_lines(
            panel, limits_m, curves, title=kind, xlabel="Error, m", ylabel="Scans within it, %"
        )
    rows = {
        label: [*(t.errors_m.mean() for t in pair), *(t.errors_m.max() for t in pair)]
        for label, pair in (trials | {ENGINE: [engine, engine]}).items()
    }
    return Section(
        "SVM kernels (Figures 7 to 10)",
        "ovo is one against one, and ovr one against all. The paper's best is linear, ovo: 1.22 m "
        "without PCA and 6.3 m with it.",
        [add_legend(figure)],
        [
            table(
                "Error by kernel, metres",
                [f"{k}, {s}" for s in ("mean", "largest") for k in REDUCTIONS],
                rows,
            )
        ],
    )
