from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.neighbors import KNeighborsRegressor

import wayfix
from wayfix.core import likelihood
from wayfix.core.locator import Training
from wayfix.core.places import Places
from wayfix.core.signal_map import PRIOR_VISITS, SignalMap
from wayfix.engine.field import Field
from wayfix.engine.learning import backpropagate, untrained
from wayfix.engine.recipes import TIGHT
from wayfix.engine.synthetic import Synthesiser
from wayfix.simulate import people


@pytest.fixture(scope="module")
def training(office_survey):
    places = Places.of(office_survey)
    return Training(office_survey, places, places.index_of(office_survey))


def test_backpropagation_gives_the_gradient_of_the_cross_entropy():
    rng = np.random.default_rng(0)
    network = untrained(replace(TIGHT, width=6), 5, 4, rng)
    network = replace(network, layers=[rng.normal(size=layer.shape) for layer in network.layers])
    inputs, places, targets = rng.random((3, 5)), np.array([[0, 1], [2, 3], [1, 3]]), [0.25, 0.75]
    gradients = [np.zeros_like(layer) for layer in network.layers]
    backpropagate(network, inputs, places, np.array(targets), gradients)

    def loss():
        chances = np.take_along_axis(
            network.activations(inputs @ network.layers[0][:-1])[-1], places, axis=1
        )
        return -(np.log(chances) * targets).sum()

    for layer, gradient in zip(network.layers, gradients, strict=True):
        for cell in np.ndindex(layer.shape):
            before = loss()
            layer[cell] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[cell], abs=1e-4)


def test_the_likelihood_is_a_normal_with_a_shared_offset(training):
    """Up to the offset's normalising term, which hardly differs between places and is left out."""
    signals, scan = SignalMap.of(training), training.scans.readings_of(np.array([40]))
    expected = []
    for place in range(len(training.places)):
        share, heard = signals.heard_share[:, place], scan.dense(1)[0] > 0
        variances = likelihood.LEVEL_SD_DB**2 * (
            1 + 0.1 / (signals.heard[scan.ap, place] + PRIOR_VISITS)
        )
        covariance = np.diag(variances) + likelihood.OFFSET_SD_DB**2
        levels = multivariate_normal(signals.level_dbm[scan.ap, place], covariance).logpdf(
            scan.rss_dbm
        )
        left_out = np.log1p(likelihood.OFFSET_SD_DB**2 * (1 / variances).sum()) / 2
        presence = np.log(np.where(heard, share, 1 - share)).sum()
        expected.append(levels + left_out + likelihood.PRESENCE_WEIGHT * presence)
    logs = likelihood.Likelihood(signals).log_likelihoods(scan)[0]
    logs *= likelihood.FAIR.temperature * np.sqrt(len(scan.ap))
    assert logs - logs.max() == pytest.approx(np.array(expected) - max(expected), abs=0.02)


def test_an_access_point_off_the_map_is_as_surprising_as_one_mapped_but_never_heard(training):
    ap_ids = training.scans.ap_ids
    wider = replace(training, scans=training.scans.on_aps([*ap_ids, "next door"]))
    scan = training.scans.readings_of(np.array([40]))
    scan = scan._replace(ap=np.append(scan.ap[:-1], -1))
    off_map = likelihood.Likelihood(SignalMap.of(training)).log_evidence(scan)
    on_map = likelihood.Likelihood(SignalMap.of(wider)).log_evidence(
        scan._replace(ap=scan.ap % (len(ap_ids) + 1))
    )
    assert off_map == pytest.approx(on_map, abs=2)


def test_synthetic_scans_sound_like_the_place_of_their_target(office, training):
    readings, places, targets = Synthesiser(training, TIGHT, np.random.default_rng(0)).draw(500)
    assert targets.sum(axis=1) == pytest.approx(1, abs=1e-5)
    xy_m = np.einsum("sp,spc->sc", targets, training.places.xy_m[places])
    true_dbm = office.mean_dbm(xy_m, np.zeros(500, int))[readings.scan, readings.ap]
    assert np.corrcoef(true_dbm, readings.rss_dbm)[0, 1] > 0.85
    assert len(set(zip(readings.scan, readings.ap, strict=True))) == len(readings.ap)


def test_a_moved_scan_follows_the_slope_of_its_own_floor():
    x_m, y_m, floor = np.mgrid[:20:2, :20:2, :2].reshape(3, -1)
    dbm = np.column_stack([np.where(floor, -80 + x_m, -60 - x_m), -50 - y_m / 2])
    survey = wayfix.Scans.from_array(dbm, xy_m=np.column_stack([x_m, y_m]) + 4e6, floor=floor)
    places = Places.of(survey)
    training = Training(survey, places, places.index_of(survey))
    field = Field.of(training.select((x_m != 10) | (y_m != 10)))  # As in a rehearsal.

    rows = np.flatnonzero((x_m == 10) & (y_m == 10))
    here, scans = training.place_index[rows], survey.readings_of(rows)
    expected = np.array([[[-1, 0], [1, 0]], [[0, -0.5], [0, -0.5]]])
    assert field.slopes_db_per_m[:, here] == pytest.approx(expected, abs=0.1)
    east_m = np.array([[3, 0], [3, 0]])
    lucky, unlucky = (field.moved(scans, here, east_m, np.full(4, luck)) for luck in (1, 0.02))
    assert np.sign(np.round(lucky.rss_dbm - scans.rss_dbm)).tolist() == [-1, 0, 1, 0]
    assert unlucky.dense(1).tolist() == [[0, 1], [1, 1]]  # Only what fades can be lost.


@pytest.mark.parametrize("method", ["knn", "powed-knn"])
def test_the_baselines_agree_with_scikit_learn(office, office_survey, method):
    scans = people.traffic(office, n_stays=40)
    if method == "knn":
        metric, unheard_dbm = "euclidean", office_survey.rss_dbm.min() - 1
        survey, test = (
            np.nan_to_num(s.to_array(), nan=unheard_dbm) for s in (office_survey, scans)
        )
    else:
        metric = "braycurtis"
        survey, test = (
            np.nan_to_num((s.to_array() + 101) / 101) ** np.e for s in (office_survey, scans)
        )
    peer = KNeighborsRegressor(9, weights="distance", metric=metric).fit(survey, office_survey.xy_m)
    fixes = wayfix.fit(office_survey, method=method).locate(scans)
    # Ties for the ninth neighbour may fall either way.
    assert np.percentile(abs(fixes.xy_m - peer.predict(test)), 90) < 1e-3
