"""The experiments of the paper on PCA for large sites, on any survey with positions."""

from functools import partial
from typing import Any

import numpy as np

from wayfix import methods
from wayfix.core.progress import Progress, share, silent
from wayfix.core.scans import Scans
from wayfix.core.visits import deal, stretch_ids
from wayfix.formats import read
from wayfix.formats.datasets import open_dataset
from wayfix.formats.reading import split_part
from wayfix.reports.accuracy import error_curve
from wayfix.reports.page import Section, plotting
from wayfix.studies.pca_sweeps import BEST, classifier, sweep_sections
from wayfix.studies.results import PUBLISHED, Study, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, LABELS, Split, Trial, each, positioned

MAX_SURVEY_SCANS, MAX_TEST_SCANS = 4000, 1200
# Survey and test. As in the paper, the test returns to the surveyed points where the data allow.
PARTS = {
    "uji-library": ("01/trn0[1-5]", "01/tst0[15]"),
    "uminho": ("2019-06-11", "2019-07-03"),
    **dict.fromkeys(["ujiindoorloc", "tampere", "tuji1"], ("train", "test")),
}
WITHOUT, WITH, STRONGEST = "all access points", "PCA", "strongest access points"
NEAR_M, EXACT_M = 3.0, 0.01


def run(data: str, seed: int = 0, progress: Progress = silent) -> Study:
    """The whole study. Data without a test set of their own lose one visit in four to it."""
    survey, test, source = _read(data, seed)
    split = Split(
        positioned(survey, MAX_SURVEY_SCANS, seed), [positioned(test, MAX_TEST_SCANS, seed)], seed
    )
    pca = methods.VariancePca().fit(split.source)
    compared = each(partial(_compare, split, pca), list(BEST), share(progress, 0.5))
    trials = dict(zip(BEST, compared, strict=True))
    engine = split.run_engine()
    progress(0.2)
    with plotting():
        sections = [
            _eigenvalue_section(pca),
            _comparison_section(trials, engine),
            _cost_section(trials, engine, len(split.survey), pca),
            *sweep_sections(split, engine.fitted),
        ]
    progress(0.3)
    shown = {f"SVM, {kind}": trials["svm"][kind] for kind in (WITHOUT, WITH)} | {ENGINE: engine}
    return Study(
        "PCA for large sites, rerun",
        "Comprehensive Investigation on Principle Component Large-Scale Wi-Fi Indoor Localization, "
        f"whose data are private. Here {len(split.survey):,} of {len(survey):,} survey scans at "
        f"{len(split.places):,} points are tested on {len(split.tests[0]):,} of {len(test):,} "
        f"others. Errors are Euclidean, from the winning point. Data: {source}",
        {"Components": f"{pca.n_components_} of {pca.n_features_in_}"}
        | {label: f"{trial.scores.mean_m:.2f} m" for label, trial in shown.items()},
        sections,
    )


def _compare(split: Split, pca: Any, name: str) -> dict[str, Trial]:
    return {
        WITHOUT: split.run(classifier(name)),
        WITH: split.run(classifier(name, share=pca.share)),
        STRONGEST: split.strongest(pca.n_components_).run(classifier(name)),
    }


def _read(data: str, seed: int) -> tuple[Scans, Scans, str]:
    path, part = split_part(data, None)
    dataset = open_dataset(path)
    credit = dataset.credit if dataset else data
    if dataset and dataset.name in PARTS and not part:
        survey, test = PARTS[dataset.name]
        return dataset.read(survey), dataset.read(test), f"{credit}; {survey} against {test}"
    scans = read(data)
    held = deal(stretch_ids(scans), scans.spot_ids(), 4, np.random.default_rng(seed)) == 0
    return scans[~held], scans[held], f"{credit}; one visit in four is held out"


def _eigenvalue_section(pca: Any) -> Section:
    figure, (linear, logarithmic, cumulative) = panels(3, 3)
    values = pca.eigenvalues_[: pca.count_for(1)]
    for axes, title, curve in (
        (linear, "Eigenvalue, dB²", values),
        (logarithmic, "Its logarithm, base 10", np.log10(np.maximum(values, 1e-12))),
        (cumulative, "Variance so far, %", 100 * pca.shares_.cumsum()[: len(values)]),
    ):
        draw_lines(axes, range(1, len(values) + 1), {title: curve}, title=title, xlabel="Component")
        axes.axvline(pca.n_components_, color="black", linestyle=":")
    return Section(
        "Eigenvalues (Figures 3 to 5)",
        f"{pca.n_components_} of {pca.n_features_in_} components pass {pca.share:.0%} of the "
        "variance, at the dotted line. In the paper it takes 18 of 161.",
        [figure],
    )


def _comparison_section(trials: dict[str, dict[str, Trial]], engine: Trial) -> Section:
    rows = {}
    for name, kinds in trials.items():
        for index, (kind, trial) in enumerate(kinds.items()):
            published = (
                dict(enumerate(PUBLISHED["pca"][score].get(name, []))).get(index)
                for score in ("mean_m", "largest_m", "within_3_m_percent")
            )
            rows[f"{LABELS[name]}, {kind}"] = [*_accuracy(trial), *published]
    rows[ENGINE] = _accuracy(engine)
    curves = [
        error_curve(
            {f"{LABELS[name]}, {kind}": t[kind].evaluations[0] for name, t in trials.items()}
            | {ENGINE: engine.evaluations[0]}
        )
        for kind in (WITHOUT, WITH)
    ]
    curves[0].axes[0].set_xlim(curves[1].axes[0].get_xlim())
    header = ["Mean, m", "Largest, m", "Within 3 m, %", "Exact, %"]
    return Section(
        "With and without PCA (Tables 1 and 2, Figures 12 to 14)",
        "The paper's best settings: k = 1, a linear SVM one against one, and 32 trees. The "
        "strongest access points are as many as the components. The paper has 32% exact hits; they "
        "need test scans on surveyed points, and the default engine answers between points.",
        curves,
        [table("Accuracy", [*header, *(f"Paper: {h.lower()}" for h in header[:3])], rows)],
    )


def _accuracy(trial: Trial) -> list[Any]:
    errors_m = trial.errors_m
    percents = (100 * np.mean(errors_m <= limit_m) for limit_m in (NEAR_M, EXACT_M))
    return [errors_m.mean(), errors_m.max(), *percents]


def _cost_section(
    trials: dict[str, dict[str, Trial]], engine: Trial, n_scans: int, pca: Any
) -> Section:
    n_aps, n_kept = pca.n_features_in_, pca.n_components_
    numbers = {
        WITHOUT: n_scans * n_aps,
        WITH: n_scans * n_kept,
        f"{WITH}, with its projection": n_scans * n_kept + (n_kept + 1) * n_aps,
    }
    sizes = {kind: [4 * n / 1000, 100 * n / numbers[WITHOUT]] for kind, n in numbers.items()}
    sizes[WITH].append(100 * 18 / 161)
    timed = {f"{LABELS[n]}, {kind}": t[kind] for n, t in trials.items() for kind in (WITHOUT, WITH)}
    times = {
        label: [t.fit_s, 1e6 * t.predict_s / t.scores.scans]
        for label, t in (timed | {ENGINE: engine}).items()
    }
    return Section(
        "Size and time",
        "The radio map holds a number of four bytes for each survey scan and feature.",
        tables=[
            table("Size of the radio map", ["kB", "Share, %", "Paper: share, %"], sizes),
            table("Processor time", ["Fit, s", "Per scan, µs"], times),
        ],
    )
