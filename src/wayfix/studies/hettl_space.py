"""How the variance and the correlations of source and target are laid out."""

from itertools import zip_longest

import numpy as np
from matplotlib.figure import Figure

from wayfix import methods
from wayfix.core.arrays import Floats
from wayfix.core.scans import Scans
from wayfix.reports.page import Section
from wayfix.reports.tables import Table
from wayfix.studies.results import PUBLISHED, add_legend, draw_lines, panels, table
from wayfix.studies.trials import Split

SHARES = (0.8, 0.85, 0.9, 0.95)
N_LISTED, N_PLOTTED = 8, 40  # Components.
N_CORRELATED = 9  # As many access points as the paper had.


def variance_section(split: Split, target: Scans) -> Section:
    domains = {"source": split.source, "target": target.on_aps(target.heard_aps()).to_array()}
    fits = {name: methods.VariancePca(standardise=True).fit(x) for name, x in domains.items()}
    published = [PUBLISHED["hettl"][name] for name in fits]
    header = ["Source", "Target", "Paper, source", "Paper, target"]
    counts = {
        f"{share:.0%}": [
            *(f.count_for(share) for f in fits.values()),
            *(p["counts"][i] for p in published),
        ]
        for i, share in enumerate(SHARES)
    }
    columns = [
        *(100 * f.shares_[:N_LISTED] for f in fits.values()),
        *(p["shares"] for p in published),
    ]
    shares = {f"Component {n}": row for n, row in enumerate(zip_longest(*columns), 1)}
    figure, (scree, cumulative) = panels(2)
    numbers = range(1, min(N_PLOTTED, *(len(f.shares_) for f in fits.values())) + 1)
    for axes, label, curves in (
        (scree, "Eigenvalue", [f.eigenvalues_ for f in fits.values()]),
        (cumulative, "Variance so far, %", [100 * f.shares_.cumsum() for f in fits.values()]),
    ):
        lines = {name: curve[: len(numbers)] for name, curve in zip(fits, curves, strict=True)}
        draw_lines(axes, numbers, lines, xlabel="Component", ylabel=label)
    pca = methods.VariancePca(n_components=7, standardise=True).fit(split.source)
    per_point = np.bincount(split.places.index_of(split.survey))
    return Section(
        "Components of source and target (Tables 1 to 4, Figures 3 to 8)",
        "Each domain is standardised over its own access points. The scatter plots put both on "
        f"the source's components. The survey's {len(per_point)} points have at least "
        f"{per_point.min()} scans and at most {per_point.max()}; the paper had 30 at each of 175.",
        [
            add_legend(figure),
            _scatter(pca.transform(split.source), pca.transform(split.levels(target))),
        ],
        [
            table("Components needed", header, counts),
            table("Share of each component, %", header, shares),
        ],
    )


def _scatter(source: Floats, target: Floats) -> Figure:
    figure, axes = panels(4, 2.9)
    for panel, first in zip(axes, (0, 1, 2, 5), strict=True):
        for name, features in {"source": source, "target": target}.items():
            if first + 1 < features.shape[1]:
                x, y = features[:, first : first + 2].T
                panel.scatter(x, y, s=4, alpha=0.5, lw=0, label=name, rasterized=True)
        panel.set(xlabel=f"Component {first + 1}", ylabel=f"Component {first + 2}")
    return figure


def correlation_section(split: Split, pruning: Table) -> Section:
    strongest = split.strongest(N_CORRELATED)
    pearson = methods.CorrelationPruner().fit(strongest.source).correlation_.astype(float)
    rows = {ap: pearson[i, : i + 1] for i, ap in enumerate(strongest.ap_ids)}
    return Section(
        "Correlation (Table 5)",
        "The source's strongest access points. The paper's largest correlation is 0.56, and it "
        "drops three of its nine.",
        tables=[table("Pearson correlation", strongest.ap_ids, rows), pruning],
    )
