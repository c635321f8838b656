"""An inspection's tables, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence

import numpy as np

from wayfix.analysis.diagnostics import Inspection
from wayfix.analysis.diagnostics.statistics import FALSE_DISCOVERY_RATE, Row
from wayfix.core.names import printable
from wayfix.reports.tables import Table

NOTHING_FOUND = "Nothing in this survey needs attention."
MAX_ROWS, MAX_NAME = 24, 24
ACCESS_POINT_COLUMNS = {
    "heard_rate": "Heard in",
    "mean_dbm": "Mean (dBm)",
    "sd_db": "SD (dB)",
    "outlier_rate": "Outliers",
    "skewness": "Skewness",
    "shapiro_q": "Shapiro-Wilk q",
    "spread_q": "Unequal variance q",
    "linearity_r": "Linearity r",
    "path_loss_exponent": "Path-loss exponent",
}
COMPARISON_COLUMNS = {
    "spots": "Spots",
    "survey_dbm": "Survey (dBm)",
    "later_dbm": "Later (dBm)",
    "shift_db": "Median change (dB)",
    "wilcoxon_q": "Wilcoxon q",
    "mann_whitney_q": "Mann-Whitney q",
    "ks_q": "K-S q",
    "variance_q": "Brown-Forsythe q",
}
PAIR_COLUMNS = {
    "second": "With",
    "correlation": "Correlation",
    "covariance_db2": "Covariance (dB²)",
}
BALANCE_COLUMNS = {
    "labels": "Count",
    "fewest": "Fewest scans",
    "median": "Median",
    "most": "Most",
    "evenness": "Evenness",
}
TESTS = {
    "shapiro_q": "Not normal (Shapiro-Wilk)",
    "spread_q": "Spread changes with level (Spearman)",
    "curvature_q": "Not straight in log distance (t-test of a squared term)",
    "wilcoxon_q": "Stronger or weaker, spot by spot (Wilcoxon)",
    "mann_whitney_q": "Stronger or weaker than surveyed (Mann-Whitney U)",
    "ks_q": "Distributed otherwise than surveyed (Kolmogorov-Smirnov)",
    "variance_q": "More or less varied than surveyed (Brown-Forsythe)",
}


def short(name: str, length: int = MAX_NAME) -> str:
    """Both ends are kept, since addresses differ at the end and words at the start."""
    name, half = printable(name), length // 2
    return name if len(name) <= length else f"{name[: half - 1]}…{name[-half:]}"


def survey_table(inspection: Inspection) -> Table:
    summary = inspection.summary
    title = "Scans: {scans:,}, visits: {visits:,}, access points: {access_points:,}"
    rows = [row | {"name": name} for name, row in inspection.balance.items()]
    return row_table(title.format(**summary), "name", BALANCE_COLUMNS, rows)


def bound_table(inspection: Inspection) -> Table:
    rows = [
        [
            short(floor.name, 40) or "all",
            f"{bound.noise_db:.1f}",
            f"{np.median(bound.bound_m):.1f}",
            f"{bound.bound_m.mean():.1f}",
            f"{bound.new_spot.mean_bound_m:.1f}",
            f"({bound.new_spot.x_m:.1f}, {bound.new_spot.y_m:.1f})",
        ]
        for floor in inspection.floors
        if (bound := floor.bound)
    ]
    header = ["", "Noise (dB)", "Median", "Mean", "With one more AP", "Best spot for it"]
    return Table("Cramér-Rao bound in metres", header, rows)


def rejection_table(rows: Sequence[Row]) -> Table:
    """For each test that the rows hold, how many access points it singles out."""
    lines = []
    for name in (name for row in rows[:1] for name in TESTS if name in row):
        q = np.array([row[name] for row in rows])
        counts = (~np.isnan(q)).sum(), (q <= FALSE_DISCOVERY_RATE).sum()
        lines.append([TESTS[name], *(f"{count:,}" for count in counts)])
    title = f"Access points singled out, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}"
    return Table(title, ["", "Tested", "Singled out"], lines)


def row_table(title: str, key: str, columns: Mapping[str, str], rows: Sequence[Row]) -> Table:
    if len(rows) > MAX_ROWS:
        title += f" ({MAX_ROWS} of {len(rows):,}; --json lists all)"
    return Table(
        title,
        ["", *columns.values()],
        [[_cell(name, row[name]) for name in (key, *columns)] for row in rows[:MAX_ROWS]],
    )


def _cell(name: str, value: str | float | None) -> str:
    if isinstance(value, str):
        return short(value)
    if value is None or np.isnan(value):
        return ""
    if name.endswith("_q"):
        return f"{value:.3f}" if value >= 0.001 else "< 0.001"
    if name.endswith("_rate"):
        return f"{value:.1%}"
    if name.endswith(("_db", "_dbm", "_db2")):
        return f"{value:.1f}"
    return f"{value:,.0f}" if name == "median" or not isinstance(value, float) else f"{value:.2f}"
