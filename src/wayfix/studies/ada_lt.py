"""The experiments of Hailu et al. (2024), on the library where they were made."""

from functools import partial

import numpy as np

from wayfix.core.errors import InputError
from wayfix.core.progress import Progress, share, silent
from wayfix.formats.datasets import open_dataset
from wayfix.reports.page import Section, plotting
from wayfix.reports.tables import Table
from wayfix.studies.ada_lt_checks import counts_section, difference_section
from wayfix.studies.ada_lt_costs import cost_section
from wayfix.studies.ada_lt_drift import drift_section
from wayfix.studies.ada_lt_month import HYBRID, PROPOSED, SHARES, Month
from wayfix.studies.results import Study, add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, LABELS, each

N_MONTHS = 4
PUBLISHED_SHARES = (0.8, 0.85, 0.9, 0.95, 0.5)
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
            cost_section(months[0]),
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
    figure, axes = panels(len(months), 3.8, same_scale=True)
    for month, panel in zip(months, axes, strict=True):
        lines = {k: month.share_series(k, "manhattan_m") for k in month.by_share[0] if k != HYBRID}
        percents = [f"{100 * s:.0f}" for s in SHARES]
        draw_lines(panel, percents, lines, title=f"Month {month.number}", xlabel="Variance kept, %")
    axes[0].set_ylabel("MAE, m")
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
