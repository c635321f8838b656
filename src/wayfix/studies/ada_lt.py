"""The experiments of Hailu et al. (2024), on the library where they were made."""

import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from wayfix import methods
from wayfix.core.errors import InputError
from wayfix.core.progress import Progress, share, silent
from wayfix.core.scans import Scans
from wayfix.core.visits import deal, visit_ids
from wayfix.formats.datasets import open_dataset
from wayfix.methods.settings import HYBRIDS
from wayfix.reports.page import Section, plotting
from wayfix.reports.tables import Table
from wayfix.studies.ada_lt_checks import SHARES, counts_section, difference_section
from wayfix.studies.ada_lt_drift import drift_section
from wayfix.studies.results import PUBLISHED, Study, add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, LABELS, Split, Trial, baseline, each

N_MONTHS = 4
PROPOSED, HYBRID = "Ada-LT IP", "Ada-LT IP, hybrid"
PUBLISHED_SHARES = (0.8, 0.85, 0.9, 0.95, 0.5)
KEYS = {label: name for name, label in LABELS.items()} | {PROPOSED: "proposed"}
HEADINGS = {
    "original": "Original features (Tables 3 and 4)",
    "mean-signal": "Mean-signal features (Tables 5 and 6)",
    "fisher": "Discriminant features (Tables 11 and 12)",
}
HOW_TO_READ = (
    "MAE is the mean of |dx| + |dy| from the winning point, and Eucl. the Euclidean error. "
    "Each month is trained on its own trn01; the columns are its test sets 1 to 5. The row Ada-LT "
    "IP is the refined source with the table's features and logistic regression. The hybrid is the "
    "whole system, with the order of its features chosen on held-out visits. The last row is "
    "wayfix's default engine, which answers between points."
)


class Month:
    """Every classifier on every kind of features. The target is the test scans, unlabelled."""

    def __init__(self, data: tuple[int, Scans, list[Scans]], seed: int) -> None:
        number, survey, tests = data
        self.number, self.target = number, Scans.concat(tests).without_places()
        self.original = Split(survey, tests, seed, survey.ap_ids)
        selector = methods.MeanSignalSelector().fit(
            self.original.source, X_target=self.original.levels(self.target)
        )
        self.selected = self.original.on_columns(selector.get_support())
        self.order = _best_order(self.selected)
        self.last_rows = {
            HYBRID: self.selected.run(methods.AdaLT(features=self.order), self.target),
            ENGINE: self.original.run_engine(),
        }
        levels = {"features": "levels", "threshold": 1}
        self.trials = {
            "original": self._compare(self.original, list, **levels),
            "mean-signal": self._compare(self.selected, list, **levels),
            "fisher": self._compare(
                self.selected, lambda: [methods.FisherDiscriminant()], features="fisher"
            ),
        }
        self.by_share = [self._with_pca(share) for share in SHARES]

    def _with_pca(self, share: float) -> dict[str, Trial]:
        split = replace(self.selected, tests=self.selected.tests[:1])
        return self._compare(
            split, lambda: [methods.VariancePca(share=share)], features="pca", share=share
        )

    def _compare(
        self, split: Split, steps: Callable[[], list[Any]], **settings: Any
    ) -> dict[str, Trial]:
        trials = {
            label: split.run(make_pipeline(*steps(), baseline(name)))
            for name, label in LABELS.items()
        }
        return trials | {PROPOSED: split.run(methods.AdaLT(**settings))} | self.last_rows

    def published(self, features: str, label: str) -> list[Any]:
        return PUBLISHED["ada-lt"][features][str(self.number)].get(KEYS.get(label), [None] * 5)

    def share_series(self, label: str, score: str) -> list[float]:
        return [getattr(trials[label].scores, score) for trials in self.by_share]


def _best_order(split: Split) -> str:
    """Algorithm 2, step 7: by the error on one visit in four, held out of the survey."""
    survey = split.survey
    held = deal(visit_ids(survey), survey.spot_ids(), 4, np.random.default_rng(split.seed)) == 0
    rehearsal = replace(split, survey=survey[~held], tests=[survey[held]])
    return min(HYBRIDS, key=lambda h: rehearsal.run(methods.AdaLT(features=h)).errors_m.mean())


def run(data: str, seed: int = 0, progress: Progress = silent) -> Study:
    """The whole study, on uji-library or on its first months."""
    dataset = open_dataset(data)
    if not dataset or dataset.name != "uji-library" or "02/trn01" not in dataset.parts:
        raise InputError(f"This study needs the months of uji-library, and {data} lacks them.")
    numbers = [n for n in range(1, N_MONTHS + 1) if f"{n:02}/trn01" in dataset.parts]
    surveys_and_tests = [
        (n, dataset.read(f"{n:02}/trn01"), [dataset.read(f"{n:02}/tst0{t}") for t in range(1, 6)])
        for n in numbers
    ]
    months = each(partial(Month, seed=seed), surveys_and_tests, share(progress, 0.5))
    first = months[0].trials["mean-signal"]
    headlines = {
        f"{label}, month 1": f"{np.mean(first[label].each('manhattan_m')):.2f} m"
        for label in (LABELS["knn"], HYBRID, ENGINE)
    }
    published_m = np.mean(months[0].published("mean-signal", PROPOSED))
    with plotting():
        sections = [
            _features_section("original", months, HOW_TO_READ),
            _features_section("mean-signal", months, _selection_text(months)),
            counts_section(dataset),
            _pca_section(months),
            _features_section("fisher", months),
            _cost_section(months[0]),
            difference_section(months[0].original),
            drift_section(data, months[0].order, seed, share(progress, 0.5)),
        ]
    return Study(
        "Ada-LT IP, rerun",
        "Hailu, Guo, Si, Li and Zhang, Sensors 24(17):5665, 2024. The figures below are the MAE "
        f"over five test sets. Data: {dataset.credit}",
        headlines | {"Ada-LT IP, as published": f"{published_m:.2f} m"},
        sections,
    )


def _selection_text(months: list[Month]) -> str:
    return " ".join(
        f"Month {m.number}: {len(m.original.survey.heard_aps())} access points show signal in the "
        f"source and {len(m.selected.ap_ids)} in both domains; the hybrid is {m.order}."
        for m in months
    )


def _features_section(features: str, months: list[Month], text: str = "") -> Section:
    header = [f"{kind} {n}" for kind in ("MAE", "Paper", "Eucl.") for n in range(1, 6)]
    tables = [
        table(
            f"Month {month.number}, {features} features, metres",
            header,
            {
                label: [
                    *t.each("manhattan_m"),
                    *month.published(features, label),
                    *t.each("mean_m"),
                ]
                for label, t in month.trials[features].items()
            },
        )
        for month in months
    ]
    return Section(HEADINGS[features], text, tables=tables)


def _pca_section(months: list[Month]) -> Section:
    figure, axes = panels(len(months), 3.8)
    for month, panel in zip(months, axes, strict=True):
        lines = {k: month.share_series(k, "manhattan_m") for k in month.by_share[0] if k != HYBRID}
        percents = [f"{100 * s:.0f}" for s in SHARES]
        draw_lines(panel, percents, lines, title=f"Month {month.number}", xlabel="Variance kept, %")
        panel.sharey(axes[0])
    axes[0].set_ylabel("MAE, m")
    axes[0].autoscale()
    return Section(
        "Principal components (Tables 9 and 10, Figure 14)",
        "Centred mean-signal features. The paper does not name its test set; this is the first. "
        "The last two rows do not depend on the column.",
        [add_legend(figure)],
        [t for month in months for t in _pca_tables(month)],
    )


def _pca_tables(month: Month) -> list[Table]:
    order, title = np.argsort(PUBLISHED_SHARES), f"Month {month.number}, principal components"
    header, labels = [f"{s:.0%}" for s in SHARES], month.by_share[0]
    beside = {
        k: month.share_series(k, "manhattan_m") + [month.published("pca", k)[i] for i in order]
        for k in labels
    }
    euclidean = {k: month.share_series(k, "mean_m") for k in labels}
    return [
        table(f"{title}, MAE in metres", header + [f"Paper {h}" for h in header[:5]], beside),
        table(f"{title}, Euclidean error in metres", header, euclidean),
    ]


def _cost_section(month: Month) -> Section:
    splits = [month.original, month.original.on_columns(~np.isnan(month.original.source).all(0))]
    kinds = [f"{len(split.ap_ids)} features" for split in splits]
    systems = {label: baseline(name) for name, label in LABELS.items()}
    systems[HYBRID] = methods.AdaLT(features=month.order)
    costs = np.array([[_costs(split, system) for split in splits] for system in systems.values()])
    measures = ("Fit, ms", "Predict, ms", "Memory, MB")
    figure, axes = panels(3, 3.6)
    for panel, measure, values in zip(axes, measures, costs.T, strict=True):
        for shift, kind, widths in zip((-0.2, 0.2), kinds, values, strict=True):
            panel.barh(np.arange(len(systems)) + shift, widths, 0.4, label=kind)
        panel.set(title=measure, yticks=[], ylim=(len(systems) - 0.5, -0.5))
    axes[0].set_yticks(range(len(systems)), list(systems))
    engine = month.last_rows[ENGINE]
    rows = {label: list(cost.T.ravel()) for label, cost in zip(systems, costs, strict=True)}
    rows[ENGINE] = [None, 1000 * engine.fit_s, None, 1000 * engine.predict_s]
    return Section(
        "Time and memory (Figure 15)",
        "Month 1: processor time to fit, and to locate all five test sets. Memory is the peak of "
        "what Python and NumPy allocate meanwhile.",
        [add_legend(figure)],
        [table("Time and memory", [f"{m}, {kind}" for m in measures for kind in kinds], rows)],
    )


def _costs(split: Split, system: Any) -> list[float]:
    trial = split.run(system)
    tracemalloc.start()  # It slows the work down, so time is measured without it.
    split.run(system)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [1000 * trial.fit_s, 1000 * trial.predict_s, peak_bytes / 1e6]
