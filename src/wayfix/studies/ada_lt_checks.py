"""What of Hailu et al. (2024) can be reproduced exactly, and a look at what cannot."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from wayfix import methods
from wayfix.core.readings import NOT_HEARD
from wayfix.core.scans import Scans
from wayfix.formats.datasets import Dataset
from wayfix.reports.page import Section
from wayfix.studies.ada_lt_month import SHARES
from wayfix.studies.results import PUBLISHED, table
from wayfix.studies.trials import Split

POINTS_PER_ROW = 10


def component_counts(scans: Scans) -> list[int]:
    """For each of `SHARES`, with not heard left at +100 and each heard column standardised."""
    heard = methods.MeanSignalSelector().fit_transform(scans.to_array())
    pca = methods.VariancePca(standardise=True).fit(np.nan_to_num(heard, nan=NOT_HEARD))
    return [pca.count_for(share) for share in SHARES]


def counts_section(dataset: Dataset) -> Section:
    header = [f"{kind}{share:.0%}" for kind in ("", "Paper ") for share in SHARES]
    tables, matches = [], []
    for title, published in PUBLISHED["ada-lt"]["counts"].items():
        parts = [part for part in published if part in dataset.parts]
        rows = {part: component_counts(dataset.read(part)) + published[part] for part in parts}
        matches += [row[i] == row[i + 6] for row in rows.values() for i in range(6)]
        tables.append(table(f"{title}, components by share of variance", header, rows))
    return Section(
        "Numbers of components (Tables 7 and 8)",
        f"{sum(matches)} of {len(matches)} counts equal the paper's, whose 95% row for the test "
        "sets is miscopied, mostly from its 90% row. Here not heard is left at +100, as if it "
        "were the strongest signal.",
        tables=tables,
    )


def difference_section(split: Split) -> Section:
    """Month 1's published kNN row beside what could explain it."""
    published = PUBLISHED["ada-lt"]["mean-signal"]["1"]
    as_100 = SimpleImputer(strategy="constant", fill_value=NOT_HEARD, keep_empty_features=True)
    knn = split.run(methods.Knn())
    apart_m = [cdist(test.xy_m, split.places.xy_m, "cityblock") for test in split.tests]
    rows = {
        "Paper, kNN": published["knn"],
        "Paper, Ada-LT IP": published["proposed"],
        "Paper, Ada-LT IP over kNN": np.divide(published["proposed"], published["knn"]),
        "kNN": knn.each("manhattan_m"),
        "kNN, not heard as +100": split.run(make_pipeline(as_100, methods.Knn())).each(
            "manhattan_m"
        ),
        "kNN, Euclidean error": knn.each("mean_m"),
        "kNN, mean of |dx| and |dy|": np.divide(knn.each("manhattan_m"), 2),
        "The nearest surveyed point": [d.min(axis=1).mean() for d in apart_m],
        "A blind guess": [d.mean() for d in apart_m],
        "A blind guess, scored on point numbers": _blind_on_numbers(split),
    }
    return Section(
        "Why the published errors differ",
        "No reading of the error or of not heard gives the paper's kNN row. The last row "
        "is a conjecture: the points are numbered set by set and laid out ten to a row, a surveyed "
        "point is guessed without any signal, and the error is the mean of |dx| and |dy| on that "
        "grid. It would explain errors that depend on the test set but hardly on the classifier, "
        "features or month. Only the authors' code could confirm it.",
        tables=[table("Month 1, MAE in metres", [f"Test {n}" for n in range(1, 6)], rows)],
    )


def _blind_on_numbers(split: Split) -> list[float]:
    number_of: dict[tuple[float, ...], int] = {}
    surveyed, *tests = (
        np.column_stack(
            np.divmod(
                [number_of.setdefault(tuple(xy), len(number_of)) for xy in scans.xy_m],
                POINTS_PER_ROW,
            )
        )
        for scans in (split.survey, *split.tests)
    )
    return [cdist(test, surveyed, "cityblock").mean() / 2 for test in tests]
