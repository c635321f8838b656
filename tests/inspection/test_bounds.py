"""The bounds against their equations, and against estimators on a simulated site."""

import numpy as np
import pytest

from wayfix.analysis import bounds
from wayfix.analysis.bounds import PathLoss

CORNERS_M = np.array([[-3.0, -3], [23, -3], [-3, 23], [23, 23]])
GRID_M = np.mgrid[0:21.0, 0:21].reshape(2, -1).T


def test_the_mean_of_k_m_n_readings_attains_the_closed_form():
    readings = np.random.default_rng(0).normal(7, 3, (20_000, 2 * 4 * 5))
    bound = bounds.mean_variance_bound(3, n_points=2, n_aps=4, n_scans=5)
    assert bound == 9 / 40
    assert bounds.efficiency(bound, readings.mean(axis=1).var()) == pytest.approx(1, abs=0.03)
    median_variance = np.median(readings, axis=1).var()
    assert bounds.efficiency(bound, median_variance) == pytest.approx(2 / np.pi, abs=0.04)


def test_the_papers_matrix_gives_its_closed_form_on_each_axis():
    offsets = np.random.default_rng(0).normal(0, 3, (50_000, 2))
    bound = bounds.position_variance_bound(bounds.offset_information(offsets, 3))
    assert bound == pytest.approx(2 * bounds.mean_variance_bound(3, 10, 50, 100), rel=0.02)


def test_the_position_bound_is_the_trace_of_the_inverse():
    information = bounds.fisher_information(np.random.default_rng(0).normal(size=(9, 4, 2)), 2)
    traces = np.linalg.trace(np.linalg.inv(information))
    assert bounds.position_variance_bound(information) == pytest.approx(traces)


def test_access_points_in_line_leave_the_bound_infinite():
    aps_m = np.array([[5.0, 5], [-9, -9]])
    assert bounds.bound_m(PathLoss().information(np.zeros((1, 2)), aps_m, 4).sum(axis=1)) == np.inf


def test_error_is_variance_plus_squared_bias():
    estimates = np.random.default_rng(0).normal([4, 6], 2, (5000, 2))
    parts = bounds.error_parts(estimates, np.array([1.0, 2]))
    assert parts == pytest.approx((8, 25), rel=0.05)
    assert parts.mean_squared_error == pytest.approx(((estimates - [1, 2]) ** 2).sum(axis=1).mean())


def test_a_ring_of_access_points_gives_the_textbook_bound():
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    ring_m = 10 * np.column_stack([np.cos(angles), np.sin(angles)])
    information = PathLoss(3, height_m=0).information(np.zeros((1, 2)), ring_m, 4).sum(axis=1)
    slope_db_per_m = 10 * 3 / np.log(10) / 10
    assert bounds.bound_m(information) == pytest.approx(2 * 4 / slope_db_per_m / np.sqrt(8))


def test_the_bound_lies_below_an_unbiased_estimators_variance():
    trials = bounds.estimator_trials()
    for trial in trials:
        assert trial.lateration.squared_bias < 0.005 * trial.lateration.variance
        assert trial.bound_m2 < trial.lateration.variance
    # Nor is it idly low: with little noise, maximum likelihood attains it.
    assert trials[0].likeliest.variance == pytest.approx(trials[0].bound_m2, rel=0.1)


def test_least_squares_attains_the_bound_in_the_simulated_office(office):
    def level_dbm(xy_m):
        return office.mean_dbm(xy_m, np.zeros(len(xy_m), int))

    truth_m = np.array([[15.0, 3.5]])
    information = bounds.fisher_information(bounds.field_gradients(level_dbm, truth_m), 2)
    grid_m = truth_m + np.mgrid[-2:2:0.04, -2:2:0.04].reshape(2, -1).T
    expected_dbm = level_dbm(grid_m)
    rss_dbm = np.random.default_rng(0).normal(level_dbm(truth_m), 2, (1000, len(office.ap_ids)))
    best = ((expected_dbm**2).sum(axis=1) - 2 * rss_dbm @ expected_dbm.T).argmin(axis=1)
    variance_m2 = bounds.error_parts(grid_m[best], truth_m[0]).variance
    assert variance_m2 == pytest.approx(bounds.position_variance_bound(information)[0], rel=0.15)


def test_the_bound_falls_with_access_points_and_grows_with_noise():
    count, noise, path_loss = bounds.sweeps()
    assert (np.diff(count.median_m) < 0).all()
    assert np.divide(noise.median_m, noise.values) == pytest.approx(noise.median_m[0])
    # While all are in range, it is inversely proportional to the exponent.
    assert path_loss.median_m[0] * 1.5 == pytest.approx(path_loss.median_m[1] * 2)


@pytest.mark.parametrize("survey_noise_db", [0, 3])
def test_fitted_slopes_recover_the_true_bound(survey_noise_db):
    law, rng = PathLoss(), np.random.default_rng(0)
    aps_m = np.tile(CORNERS_M, (5, 1)) + rng.normal(0, 1, (20, 2))
    level_dbm = rng.normal(law.level_dbm(GRID_M, aps_m), survey_noise_db)
    fitted = bounds.fitted_information(GRID_M, level_dbm, np.ones_like(level_dbm), scan_sd_db=4)
    assert fitted.noise_db == pytest.approx(np.hypot(4, survey_noise_db), rel=0.03)
    true_m = bounds.bound_m(law.information(GRID_M, aps_m, fitted.noise_db).sum(axis=1))
    assert np.median(bounds.bound_m(fitted.information) / true_m) == pytest.approx(1, abs=0.1)


def test_noise_is_not_taken_for_information():
    level_dbm = np.random.default_rng(0).normal(-60, 4, (len(GRID_M), 50))
    fitted = bounds.fitted_information(GRID_M, level_dbm, np.ones_like(level_dbm), scan_sd_db=0)
    guessing_m = np.sqrt(GRID_M.var(axis=0).sum())
    assert np.median(bounds.bound_m(fitted.information)) > 0.8 * guessing_m


def test_the_best_new_spot_is_in_the_bare_end_of_a_floor():
    origin_m = np.array([-7500, 4_864_900])
    xy_m, aps_m = np.mgrid[0:60.0:3, 0:12:3].reshape(2, -1).T, CORNERS_M / 2
    information = PathLoss().information(xy_m, aps_m, 4).sum(axis=1)
    spot = bounds.best_new_spot(information, xy_m + origin_m, 4, PathLoss())
    added_m = np.vstack([aps_m, spot[:2] - origin_m])
    assert added_m[-1, 0] > 30
    after_m = bounds.bound_m(PathLoss().information(xy_m, added_m, 4).sum(axis=1))
    assert spot.mean_bound_m == pytest.approx(after_m.mean())
    assert spot.mean_bound_m < bounds.bound_m(information).mean()
