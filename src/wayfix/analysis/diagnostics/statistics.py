"""Ada-LT IP's diagnostics (Hailu et al., Sensors 24(17):5665, 2024, section 4.2).

Every test takes one value per visit, since the scans of a visit are near copies.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse, stats

from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.core.arrays import Bools, Floats, Ints, first_rows, group_ids, ranks_within
from wayfix.core.scans import Scans
from wayfix.core.signal_map import FAINT_DBM
from wayfix.core.visits import stretch_ids

Row: TypeAlias = dict[str, Any]  # A name ending in _p is a p-value, and in _q the same, corrected.

FALSE_DISCOVERY_RATE = 0.05
FEWEST_VALUES, MOST_VALUES = 8, 5000  # For a test. Shapiro-Wilk's p-value fails beyond the second.
WHISKER = 1.5  # Interquartile ranges.
FEWEST_FOR_A_BOX, LEAST_BOX_DB = 5, 1.0  # Levels come in whole dB, so a box of 0 means under 1.
NEAREST_M, N_LOUDEST = 2.0, 3
CLOSE_CORRELATION = 0.9
LEAST_COVARIANCE_DB2 = 0.1  # Two that were heard once, in the same scan, correlate perfectly.
MAX_CORRELATED = 2000  # The most often heard access points; bounds the size of the matrix.


class Covariation(NamedTuple):
    """Between the visits' mean levels, with not heard as `FAINT_DBM`; most often heard first."""

    ap_ids: list[str]
    covariance_db2: Floats

    @classmethod
    def of(cls, visits: Pooled, ap_ids: tuple[str, ...]) -> Covariation:
        aps = np.argsort(-np.bincount(visits.ap), kind="stable")[:MAX_CORRELATED]
        excess_db = np.maximum(visits.mean_dbm - FAINT_DBM, 0)
        table = sparse.csc_array((excess_db, (visits.group, visits.ap)), visits.shape)[:, aps]
        n_visits, means_db = visits.shape[0], table.mean(axis=0)
        scatter = (table.T @ table).toarray() - n_visits * np.outer(means_db, means_db)
        return cls([ap_ids[ap] for ap in aps], scatter / max(n_visits - 1, 1))

    @property
    def correlation(self) -> Floats:
        """Pearson's; NaN for an access point that never varies."""
        variances_db2 = np.diag(self.covariance_db2)
        sds_db = np.sqrt(np.where(variances_db2 > 1e-9, variances_db2, np.nan))
        correlation: Floats = self.covariance_db2 / np.outer(sds_db, sds_db)
        return correlation.clip(-1, 1)

    def pairs(self) -> list[Row]:
        """The access points that rise and fall together, largest covariance first."""
        correlation, sizes_db2 = self.correlation, abs(self.covariance_db2)
        close = (abs(correlation) >= CLOSE_CORRELATION) & (sizes_db2 >= LEAST_COVARIANCE_DB2)
        pairs = np.argwhere(np.triu(close, 1))
        return [
            {
                "first": self.ap_ids[i],
                "second": self.ap_ids[j],
                "correlation": correlation[i, j],
                "covariance_db2": self.covariance_db2[i, j],
            }
            for i, j in sorted(pairs.tolist(), key=lambda pair: -sizes_db2[*pair])
        ]


def access_point_rows(survey: Scans, visit_of_scan: Ints, visits: Pooled) -> list[Row]:
    """The distribution of each access point's level, and the tests on it."""
    firsts = first_rows(visit_of_scan)
    xy_m, floors = survey.xy_m[firsts], group_ids(survey.building, survey.floor)[firsts]
    # A walker's scans are near copies too: one from each stretch stands for it.
    tested = np.isin(np.arange(len(firsts)), visit_of_scan[first_rows(stretch_ids(survey))])
    n_outliers = np.bincount(survey.ap_index, outliers(survey))
    rows = []
    for ap, cells in enumerate(visits.by_ap()):
        n_heard, kept = visits.n_heard[cells].sum(), cells[tested[visits.group[cells]]]
        mean_dbm, at = visits.mean_dbm[kept], visits.group[kept]
        rows.append(
            {"ap": survey.ap_ids[ap], "scans": n_heard, "heard_rate": n_heard / len(survey)}
            | {"visits": len(cells), "outlier_rate": n_outliers[ap] / n_heard}
            | box(visits.mean_dbm[cells])
            | normality(mean_dbm)
            | unequal_variance(mean_dbm, visits.sd_db[kept])
            | linearity(mean_dbm, xy_m[at], floors[at])
        )
    return corrected(rows)


def outliers(survey: Scans) -> Bools:
    """Which readings lie beyond the whiskers of their access point at their spot."""
    spots = Pooled.of(survey, survey.spot_ids())
    cells, starts = spots.cell_of_reading, np.cumsum(spots.n_heard) - spots.n_heard
    ordered_dbm = np.empty(len(cells))
    ordered_dbm[starts[cells] + ranks_within(cells, survey.rss_dbm)] = survey.rss_dbm
    low, high = (
        np.interp(starts + part * (spots.n_heard - 1), np.arange(len(cells)), ordered_dbm)[cells]
        for part in (0.25, 0.75)
    )
    beyond_db = np.maximum(low - survey.rss_dbm, survey.rss_dbm - high)
    far: Bools = beyond_db > WHISKER * np.maximum(high - low, LEAST_BOX_DB)
    return far & (spots.n_heard[cells] >= FEWEST_FOR_A_BOX)


def box(levels_dbm: Floats) -> Row:
    names = ("min_dbm", "q1_dbm", "median_dbm", "q3_dbm", "max_dbm")
    quartiles = dict(zip(names, np.percentile(levels_dbm, [0, 25, 50, 75, 100]), strict=True))
    return {"mean_dbm": levels_dbm.mean(), "sd_db": levels_dbm.std()} | quartiles


def normality(levels_dbm: Floats) -> Row:
    names = ("skewness", "shapiro_w", "shapiro_p")
    if not is_testable(levels_dbm):
        return dict.fromkeys(names)
    test = stats.shapiro(levels_dbm[:: len(levels_dbm) // MOST_VALUES + 1])
    return dict(zip(names, (stats.skew(levels_dbm), *test), strict=True))


def unequal_variance(mean_dbm: Floats, sd_db: Floats) -> Row:
    """Spearman's test of whether the spread within a visit changes with its level."""
    names, known = ("spread_rho", "spread_p"), ~np.isnan(sd_db)
    if not is_testable(mean_dbm[known], sd_db[known]):
        return dict.fromkeys(names)
    return dict(zip(names, stats.spearmanr(mean_dbm[known], sd_db[known]), strict=True))


def linearity(levels_dbm: Floats, xy_m: Floats, floors: Ints) -> Row:
    """How straight the level falls with the log of the distance from where it is loudest."""
    blank = dict.fromkeys(("linearity_r", "path_loss_exponent", "curvature_p"))
    order = np.argsort(-levels_dbm, kind="stable")
    order = order[~np.isnan(xy_m[order, 0])]
    order = order[floors[order] == floors[order[:1]]]
    # The loudest visits fix the origin, so they would flatter the fit.
    loudest, rest = order[:N_LOUDEST], order[N_LOUDEST:]
    if not is_testable(levels_dbm[rest]):
        return blank
    ranges_m = np.linalg.norm(xy_m[rest] - xy_m[loudest].mean(axis=0), axis=1)
    logs = 10 * np.log10(np.hypot(ranges_m, NEAREST_M))
    if len(np.unique(logs.round(1))) < FEWEST_VALUES:
        return blank
    line = stats.linregress(logs, levels_dbm[rest])
    bend = logs**2 - np.polyval(np.polyfit(logs, logs**2, 1), logs)
    # The t-test of a squared term added to the line.
    curve = stats.linregress(bend, levels_dbm[rest] - line.slope * logs)
    t = curve.rvalue * np.sqrt((len(rest) - 3) / max(1 - curve.rvalue**2, 1e-12))
    curvature_p = 2 * stats.t.sf(abs(t), len(rest) - 3)
    return dict(zip(blank, (line.rvalue, -line.slope, curvature_p), strict=True))


def two_sample_tests(before_dbm: Floats, after_dbm: Floats) -> Row:
    """Mann-Whitney U for location, Kolmogorov-Smirnov for shape, Brown-Forsythe for variance."""
    names = ("mann_whitney_u", "mann_whitney_p", "ks_d", "ks_p", "variance_w", "variance_p")
    if not is_testable(before_dbm, after_dbm):
        return dict.fromkeys(names)
    with np.errstate(divide="ignore", invalid="ignore"):  # Two-valued levels leave no variance.
        results = (
            *stats.mannwhitneyu(before_dbm, after_dbm),
            *stats.ks_2samp(before_dbm, after_dbm, method="asymp"),
            *stats.levene(before_dbm, after_dbm, center="median"),
        )
    return dict(zip(names, results, strict=True))


def paired_test(before_dbm: Floats, after_dbm: Floats) -> Row:
    """Wilcoxon's, spot by spot. It sees a shift that the range of levels hides from the others."""
    changes_db = after_dbm - before_dbm
    testable = is_testable(changes_db)
    return {"wilcoxon_p": stats.wilcoxon(changes_db, method="approx").pvalue if testable else None}


def is_testable(*samples: Floats) -> bool:
    return all(len(sample) >= FEWEST_VALUES and np.ptp(sample) > 1e-3 for sample in samples)


def corrected(rows: list[Row]) -> list[Row]:
    """Add a q-value to each p-value, by Benjamini-Yekutieli, which holds for dependent tests."""
    columns = {}
    for name in (name for row in rows[:1] for name in row if name.endswith("_p")):
        values = np.array([row[name] for row in rows], float)
        tested = ~np.isnan(values)
        values[tested] = stats.false_discovery_control(values[tested], method="by")
        columns[name.removesuffix("_p") + "_q"] = values
    return [row | {name: q[i] for name, q in columns.items()} for i, row in enumerate(rows)]


def balance(counts: Ints) -> Row:
    """How evenly scans are spread over labels. Evenness is the entropy over its maximum."""
    evenness = stats.entropy(counts, base=len(counts)) if len(counts) > 1 else 1.0
    return {
        "labels": len(counts),
        "fewest": counts.min(),
        "median": np.median(counts),
        "most": counts.max(),
        "evenness": evenness,
    }
