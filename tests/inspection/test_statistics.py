"""The diagnostics against their definitions."""

import numpy as np
import pytest
from scipy import stats

from wayfix import Scans
from wayfix.analysis.diagnostics import inspect, statistics


def test_figures_are_taken_over_visits(office_survey):
    inspection = inspect(office_survey)
    by_visit_dbm = np.ma.masked_invalid(office_survey.to_array()).reshape(60, 5, -1).mean(axis=1)
    row = inspection.access_points[0]
    levels_dbm = by_visit_dbm[:, office_survey.ap_ids.index(row["ap"])].compressed()
    assert row["mean_dbm"] == pytest.approx(levels_dbm.mean())
    assert row["skewness"] == pytest.approx(stats.skew(levels_dbm), rel=1e-3)
    assert row["shapiro_p"] == pytest.approx(stats.shapiro(levels_dbm).pvalue, rel=1e-3)

    columns = [office_survey.ap_ids.index(ap) for ap in inspection.covariation.ap_ids]
    filled_dbm = by_visit_dbm.filled(-90).clip(-90)[:, columns].T
    assert inspection.covariation.covariance_db2 == pytest.approx(np.cov(filled_dbm), abs=1e-3)
    assert inspection.covariation.correlation == pytest.approx(np.corrcoef(filled_dbm), abs=1e-4)


def test_copies_within_a_visit_make_no_test_surer(office_survey):
    once, often = (
        [row["shapiro_p"] for row in inspect(survey).access_points]
        for survey in (office_survey, Scans.concat([office_survey] * 4))
    )
    assert often == pytest.approx(once)


def test_q_values_follow_benjamini_and_yekutieli():
    rows = statistics.corrected([{"test_p": p} for p in (0.04, None, 0.001, 0.03)])
    harmonic = 1 + 1 / 2 + 1 / 3
    expected = [0.04 * harmonic, np.nan, 0.003 * harmonic, 0.04 * harmonic]
    assert [row["test_q"] for row in rows] == pytest.approx(expected, nan_ok=True)


def test_outliers_are_judged_at_their_own_spot():
    levels_dbm = np.array([-50, -51, -52, -51, -50, -70, -70, -71, -69, -72, -70, -71])
    survey = Scans.from_array(levels_dbm[:, None], room=["a"] * 6 + ["b"] * 6)
    assert np.flatnonzero(statistics.outliers(survey)).tolist() == [5]


def test_linearity_recovers_the_exponent_and_notices_a_bend():
    rng = np.random.default_rng(0)
    xy_m = np.vstack([np.zeros((3, 2)), rng.uniform(-30, 30, (200, 2))])
    ranges_m, floors = np.hypot(np.hypot(*xy_m.T), 2), np.zeros(len(xy_m), int)
    levels_dbm = rng.normal(-30 - 27 * np.log10(ranges_m), 0.5)
    straight = statistics.linearity(levels_dbm, xy_m, floors)
    assert straight["path_loss_exponent"] == pytest.approx(2.7, abs=0.05)
    assert straight["curvature_p"] > 0.05
    assert statistics.linearity(levels_dbm - ranges_m / 2, xy_m, floors)["curvature_p"] < 1e-6


def test_unequal_variance_is_noticed():
    mean_dbm, sd_db = np.linspace(-90, -40, 60), np.random.default_rng(0).uniform(1, 3, 60)
    assert statistics.unequal_variance(mean_dbm, sd_db)["spread_p"] > 0.05
    assert statistics.unequal_variance(mean_dbm, sd_db * (mean_dbm + 100))["spread_p"] < 1e-6


def test_each_two_sample_test_sees_its_own_kind_of_change():
    before_dbm = stats.norm.ppf(np.linspace(0.01, 0.99, 100), -60, 3)
    moved = statistics.two_sample_tests(before_dbm, before_dbm + 4)
    widened = statistics.two_sample_tests(before_dbm, 4 * before_dbm + 180)
    assert max(moved["mann_whitney_p"], moved["ks_p"]) < 0.001 < moved["variance_p"]
    assert max(widened["variance_p"], widened["ks_p"]) < 0.001 < widened["mann_whitney_p"]


def test_evenness_is_entropy_over_its_maximum():
    assert statistics.balance(np.array([7, 7, 7]))["evenness"] == pytest.approx(1)
    assert statistics.balance(np.array([2, 1, 1]))["evenness"] == pytest.approx(1.5 / np.log2(3))
