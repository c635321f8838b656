"""Charts of the levels' distributions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from wayfix.analysis.diagnostics.statistics import WHISKER, Covariation, Row
from wayfix.core.arrays import Floats, Ints
from wayfix.reports.inspection.tables import short
from wayfix.reports.page import BLUE, ORANGE, WIDTH_IN

BIN_DB = 3


def mean_levels(rows: Sequence[Row]) -> Figure:
    figure = Figure((WIDTH_IN, 2.8))
    axes = figure.subplots()
    means_dbm, shares = np.array([(row["mean_dbm"], row["heard_rate"]) for row in rows]).T
    axes.scatter(100 * shares, means_dbm, 14, alpha=0.6, linewidths=0, rasterized=True)
    axes.set(xlabel="Heard in (% of scans)", ylabel="Mean (dBm)", title="Each access point's mean")
    return figure


def box_plots(levels_dbm: Mapping[str, Floats]) -> Figure:
    figure = Figure((WIDTH_IN, 3.6))
    axes = figure.subplots()
    drawn = axes.boxplot(
        list(levels_dbm.values()),
        whis=WHISKER,
        boxprops={"color": BLUE},
        medianprops={"color": ORANGE},
        flierprops={"markersize": 2},
    )
    for dots in drawn["fliers"]:  # Thousands would coincide, and swell the page.
        distinct_dbm = np.unique(np.round(dots.get_ydata()))
        dots.set_data(np.resize(dots.get_xdata(), len(distinct_dbm)), distinct_dbm)
    axes.set_xticks(range(1, len(levels_dbm) + 1), map(short, levels_dbm), rotation=90, size=7)
    axes.set(ylabel="Level (dBm)", title="The most often heard, over visits")
    return figure


def histograms(samples_dbm: Mapping[str, Sequence[Floats]], names: Sequence[str] = ()) -> Figure:
    """A panel per access point, with its samples laid over each other."""
    n_rows = -(-len(samples_dbm) // 4)
    figure = Figure((WIDTH_IN, 0.3 + 1.5 * n_rows))
    for index, (ap, samples) in enumerate(samples_dbm.items()):
        axes, all_dbm = figure.add_subplot(n_rows, 4, index + 1), np.concatenate(samples)
        edges_dbm = np.arange(all_dbm.min() - 0.5, all_dbm.max() + BIN_DB, BIN_DB)
        for sample in samples:
            axes.stairs(*np.histogram(sample, edges_dbm), fill=True, alpha=0.6)
        axes.set_title(short(ap), size=9)
        axes.locator_params(nbins=4, integer=True)
    figure.supxlabel("Level (dBm)", size=9)
    if names:
        figure.legend(figure.axes[0].patches, names, loc="outside upper right", ncols=len(names))
    return figure


def matrices(covariation: Covariation, count: int) -> Figure:
    figure, names = Figure((WIDTH_IN, 4.6)), [short(ap) for ap in covariation.ap_ids[:count]]
    panels = {
        "Correlation": covariation.correlation,
        "Covariance (dB²)": covariation.covariance_db2,
    }
    for axes, (title, matrix) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        shown = matrix[:count, :count]
        limit = max(float(np.nan_to_num(shown).max()), 1)
        image = axes.imshow(shown, "RdBu_r", vmin=-limit, vmax=limit, interpolation="none")
        axes.set_xticks(range(len(names)), names, rotation=90, size=6)
        axes.set_yticks(range(len(names)), names, size=6)
        axes.set_title(title)
        axes.grid(False)
        figure.colorbar(image, shrink=0.6)
    return figure


def scans_per_spot(counts: Ints) -> Figure:
    figure = Figure((WIDTH_IN, 2))
    axes = figure.subplots()
    axes.stairs(np.sort(counts)[::-1], fill=True, rasterized=True)
    axes.set(xlabel="Spots, most surveyed first", ylabel="Scans")
    axes.locator_params(integer=True)
    return figure
