"""Every name as a `method` of `wayfix.fit`."""

import io
from dataclasses import replace

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import BayesianRidge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import wayfix
from wayfix import InputError, Scans, methods
from wayfix.analysis.cross_validation import cross_validate
from wayfix.analysis.evaluation import evaluate
from wayfix.analysis.periods import by_time
from wayfix.core.locator import Training
from wayfix.core.places import Places
from wayfix.methods import adapter, storing
from wayfix.model.catalogue import ESTIMATORS, METHODS, blank_locator

PAPERS_AND_BASELINES = [name for name in METHODS if name != "wayfix"]


@pytest.fixture(scope="module")
def library(shared):
    return lambda part: wayfix.read(shared / "data/uji-library.zip", part=part)


@pytest.fixture(scope="module")
def month_1(library):
    return library("01/trn0[12]"), library("01/tst0[12]")


def training_on(survey, places=None):
    places = places or Places.of(survey)
    return Training(survey, places, places.index_of(survey))


@pytest.mark.parametrize("method", PAPERS_AND_BASELINES)
def test_is_under_4_2_m_in_the_library_from_its_file(method, month_1, tmp_path):
    survey, test = month_1
    model = wayfix.fit(survey, method=method)
    model.save(tmp_path / "model")
    loaded = wayfix.load(tmp_path / "model")
    assert evaluate(loaded, test).overall.mean_m < 4.2
    np.testing.assert_array_equal(loaded.locate(test[:50]).xy_m, model.locate(test[:50]).xy_m)


@pytest.mark.parametrize("method", ["ada-lt", "hettl"])
def test_one_adaptation_holds_month_20_under_2_5_m(method, library, tmp_path):
    wayfix.fit(library("01/trn"), method=method).save(tmp_path / "model")
    traffic = library("19/tst0[1-5],20/trn01").without_places()
    adapted = wayfix.load(tmp_path / "model").adapt(traffic)
    assert evaluate(adapted, library("20/tst0[1-5]")).overall.mean_m <= 2.5


@pytest.mark.parametrize("method", ESTIMATORS)
def test_takes_the_smallest_surveys(method, tmp_path):
    one = Scans.from_array([[-50, -70]], ["a", "b"], xy_m=[[1, 2]])
    wayfix.fit(one, method=method).save(tmp_path / "model")
    fix = wayfix.load(tmp_path / "model").locate_one({"a": -52, "b": -70})
    assert (fix.x, fix.y) == pytest.approx((1, 2))

    rooms = Scans.from_array([[-40, -80], [-80, -40]], ["a", "b"], room=["hall", "den"])
    model = wayfix.fit(rooms, method=method).adapt(rooms.without_places())
    assert model.locate(rooms).known.all()

    alike = Scans.from_array([[-60]] * 3, ["a"], xy_m=[[0, 0], [2, 0], [4, 0]])
    assert 0 <= wayfix.fit(alike, method=method).locate_one({"a": -60}).x <= 4


@pytest.mark.parametrize("method", ESTIMATORS)
def test_skips_places_without_scans_and_repeats_itself(method, office_survey):
    rooms = office_survey[::5].with_labels(xy_m=np.nan)
    training = training_on(rooms[rooms.room != rooms.room[0]], Places.of(rooms))
    readings = next(training.scans.blocks())
    locators = [blank_locator(method, {}).fit(training) for _ in range(2)]
    np.testing.assert_equal(*(locator.to_arrays() for locator in locators))
    first = locators[0].probabilities(readings)
    np.testing.assert_allclose(first.sum(axis=1), 1, rtol=1e-5)
    assert not first[:, ~training.occupied].any()
    assert (first.argmax(axis=1) == training.place_index[: len(first)]).mean() > 0.6


def test_only_the_transfer_methods_transfer():
    assert {m for m in METHODS if blank_locator(m, {}).transfers} == {"ada-lt", "hettl", "tca"}


@pytest.mark.parametrize("method", ["ada-lt", "hettl", "tca"])
def test_traffic_from_one_spot_keeps_the_rest_of_the_site(method, month_1):
    survey, test = month_1
    model = wayfix.fit(survey, method=method)
    adapted = model.adapt(test[:3].without_places())
    assert adapted.changes.parts_refitted == 1
    assert evaluate(adapted, test).overall.mean_m < 1.1 * evaluate(model, test).overall.mean_m


def test_ada_lt_keeps_the_features_that_won_on_held_out_visits(month_1):
    training = training_on(month_1[0])
    held_out = training.select(np.arange(576, 1152))
    rehearsal = replace(training.select(np.arange(576)), held_out=held_out)
    losses = {}
    for features in ("pca-fisher", "fisher-pca", "side-by-side"):
        locator = blank_locator("ada-lt", {"features": features}).fit(rehearsal)
        chances = np.vstack([locator.probabilities(b) for b in held_out.scans.blocks()])
        losses[features] = held_out.losses(chances).mean()
    assert len(set(losses.values())) == 3
    final = blank_locator("ada-lt", {}).fit(rehearsal).fit(training)
    assert final.fitted.features == min(losses, key=losses.get)


def test_a_large_survey_is_thinned_evenly(office_survey, monkeypatch):
    training = training_on(office_survey)
    monkeypatch.setattr(adapter, "MAX_SCANS", 2 * len(training.places))
    fitted = blank_locator("pca-knn", {}).fit(training).fitted
    assert set(np.bincount(fitted.classifier_.codes_)) == {2}


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("magic", {}, "choose one of wayfix, knn"),
        ("wayfix", {"k": 1}, "it has none"),
        ("knn", {"arrays": 1}, "it has k"),
        ("knn", {"k": 0}, "whole number from 1"),
        ("pca-knn", {"k": True}, "whole number"),
        ("pca-knn", {"trees": 3}, "it has k, n_components, p, share"),
        ("pca-svm", {"kernel": ["cubic"]}, "linear, poly, sigmoid, rbf"),
        ("hettl", {"share": 95}, "at most 1"),
        ("hettl", {"share": float("nan")}, "at most 1"),
        ("ada-lt", {"classifier": "oracle"}, "tree, knn, svm"),
        ("hettl", {"classifier": RidgeClassifier()}, "pass wayfix.methods.HetTL"),
        (KNeighborsClassifier(), {"k": 1}, "n_neighbors"),
        (KNeighborsClassifier, {}, "an instance"),
        (StandardScaler(), {}, "classifier or regressor"),
    ],
)
def test_refuses_bad_settings_with_the_valid_ones(method, settings, message):
    with pytest.raises(InputError, match=message):
        blank_locator(method, settings)


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsClassifier(),
        RidgeClassifier(),  # Gives no probabilities.
        KNeighborsRegressor(),
        ExtraTreesRegressor(10),
        BayesianRidge(),  # Gives one output.
        methods.HetTL(classifier=KNeighborsClassifier()),
        make_pipeline(methods.VariancePca(), KNeighborsClassifier()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_takes_your_own_estimator_but_does_not_save_it(estimator, month_1, tmp_path):
    survey, test = month_1
    model = wayfix.fit(survey, method=estimator)
    scores = evaluate(model, test).overall
    assert scores.mean_m < 4.2
    assert scores.floor_rate > 0.8
    assert not hasattr(estimator, "n_features_in_")
    with pytest.raises(InputError, match="cannot be saved"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_your_own_estimator_is_cross_validated_and_replayed(office_survey, library):
    rooms = office_survey.with_labels(xy_m=np.nan)
    assert cross_validate(rooms, method=KNeighborsRegressor()).overall.room_rate > 0.6
    history = by_time(library("01/trn01,03/trn01,03/tst01"), "month")
    result = wayfix.replay(history, method=KNeighborsClassifier(), settings={"n_neighbors": 9})
    assert result.method == "KNeighborsClassifier"
    assert result.mean("adapted") < 4.2


def test_a_file_cannot_name_a_function():
    with pytest.raises(TypeError, match="Untrusted"):
        storing.unpack(np.frombuffer(skops.io.dumps([FunctionTransformer(io.open)]), np.uint8))
