"""Each estimator against the equation that defines it."""

import tracemalloc

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from wayfix import methods
from wayfix.methods import duels, storing
from wayfix.methods.settings import KERNELS
from wayfix.methods.sorensen import SorensenIndex

NAN = np.nan


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def survey(rng):
    """Five points with unequal numbers of scans, and seven correlated access points."""
    y = np.repeat(np.arange(5), [20, 30, 25, 40, 35])
    noise = rng.normal(0, 2, (len(y), 7)) @ rng.normal(0, 1, (7, 7))
    return rng.normal(-65, 4, (5, 7))[y] + noise, y


def scatters(X, y):
    means = np.array([X[y == k].mean(axis=0) for k in y])
    return (means - X.mean(axis=0)).T @ (means - X.mean(axis=0)), (X - means).T @ (X - means)


def test_not_heard_is_one_level_below_the_weakest():
    filled = methods.FillUnheard().fit_transform([[-50, NAN], [NAN, -90]])
    assert filled.tolist() == [[-50, -91], [-91, -90]]


def test_mean_signal_must_show_in_source_and_target():
    source = [[-50, -60, NAN, -90], [-55, -65, NAN, NAN]]
    target = [[-50, NAN, -40, -90]]
    selector = methods.MeanSignalSelector()
    assert selector.fit(source).get_support().tolist() == [True, True, False, True]
    assert selector.signal_db_.tolist() == [38.5, 28.5, 0, 0.5]
    assert selector.fit(source, X_target=target).get_support(indices=True).tolist() == [0, 3]
    selector.set_params(min_signal_db=1)
    assert selector.fit(source, X_target=target).get_support(indices=True).tolist() == [0]


def test_silence_counts_only_where_the_target_has_been():
    source = [[-40, -60, NAN], [-80, NAN, -60]]
    selector = methods.MeanSignalSelector(min_misses=3).fit(source, X_target=[[-41, NAN, NAN]] * 3)
    assert selector.get_support().tolist() == [True, False, True]


def test_pruning_keeps_a_maximal_uncorrelated_set(survey):
    pruner = methods.CorrelationPruner(threshold=0.4).fit(survey[0])
    pearson, kept = np.corrcoef(survey[0].T), pruner.get_support()
    np.testing.assert_allclose(pruner.correlation_, pearson, atol=1e-6)
    strength = np.abs(pearson - np.eye(7))
    assert 1 < kept.sum() < 7
    assert strength[kept][:, kept].max() <= 0.4 < strength[~kept][:, kept].max(axis=1).min()


def test_outliers_follow_the_box_plot_rule_at_each_point(rng):
    X = rng.standard_t(2, (60, 4)) - 60 - 20 * (np.arange(60) % 2)[:, None]
    X[rng.random(X.shape) < 0.2] = NAN
    screened, y = methods.OutlierScreen().fit_resample(X, np.arange(60) % 2)
    for point in (0, 1):
        own = X[y == point]
        q1, median, q3 = np.nanquantile(own, [0.25, 0.5, 0.75], axis=0)
        outside = (own < q1 - 1.5 * (q3 - q1)) | (own > q3 + 1.5 * (q3 - q1))
        assert outside.any()
        np.testing.assert_allclose(screened[y == point], np.where(outside, median, own))


def test_the_refined_source_is_survey_means_and_simulated_scans():
    X = [[-50, -70], [-54, NAN], [-58, NAN], [-80, NAN]]
    refiner = methods.RefinedSource(n_simulated=1000, noise_db=3, random_state=0)
    refined, y = refiner.fit_resample(X, ["a", "a", "a", "b"])
    np.testing.assert_array_equal(refined[:6], [*X, [-54, NAN], [-80, NAN]])
    simulated = refined[6:][y[6:] == "a"]
    assert len(simulated) == 1000
    assert simulated[:, 0].mean() == pytest.approx(-54, abs=0.4)
    assert simulated[:, 0].std() == pytest.approx(np.hypot(4, 3), abs=0.3)
    assert np.isnan(simulated[:, 1]).mean() == pytest.approx(2 / 3, abs=0.04)


@pytest.mark.parametrize(("standardise", "matrix_of"), [(False, np.cov), (True, np.corrcoef)])
def test_pca_keeps_the_fewest_eigenvectors_that_pass_the_share(survey, standardise, matrix_of):
    pca = methods.VariancePca(share=0.85, standardise=standardise).fit(survey[0])
    values = np.linalg.eigvalsh(matrix_of(survey[0].T))[::-1]
    n = pca.n_components_
    assert values[: n - 1].sum() <= 0.85 * values.sum() < values[:n].sum()
    covariance = np.cov(pca.transform(survey[0]).T, bias=standardise)
    np.testing.assert_allclose(covariance, np.diag(values[:n]), atol=1e-8)


def test_fisher_solves_the_generalised_eigenproblem(survey):
    fisher = methods.FisherDiscriminant().fit(*survey)
    (between, within), w = scatters(*survey), fisher.components_.T
    assert (w.shape, fisher.shrinkage_) == ((7, 4), 0)
    np.testing.assert_allclose(between @ w, within @ w * fisher.eigenvalues_, atol=1e-6)
    reference = LinearDiscriminantAnalysis().fit(*survey).scalings_
    assert subspace_angles(w[:, :2], reference[:, :2]).max() < 1e-6


def test_fisher_shrinks_a_singular_scatter(survey):
    X = np.column_stack([survey[0], survey[0][:, 0]])
    fisher = methods.FisherDiscriminant().fit(X, survey[1])
    (between, within), w = scatters(X, survey[1]), fisher.components_.T
    shrunk = 0.9 * within + 0.1 * np.trace(within) / 8 * np.eye(8)
    np.testing.assert_allclose(between @ w, shrunk @ w * fisher.eigenvalues_, atol=1e-6)


def test_tca_solves_its_eigenproblem_and_closes_the_gap(survey):
    source, target = survey[0][::2], survey[0][1::2] + 10 * np.eye(7)[0]
    tca = methods.TransferComponents(n_components=3).fit(source, X_target=target)
    both = np.vstack([source, target])
    centred = both - both.mean(axis=0)
    kernel = centred @ centred.T / (centred**2).sum(axis=1).mean()
    e, centring = np.repeat([1 / 75, -1 / 75], 75), np.eye(150) - 1 / 150
    problem = np.linalg.solve(
        kernel @ np.outer(e, e) @ kernel + np.eye(150), kernel @ centring @ kernel
    )
    values, vectors = np.linalg.eig(problem)
    expected = kernel @ vectors[:, np.argsort(-values.real)[:3]].real
    assert subspace_angles(tca.transform(both), expected).max() < 1e-6
    np.testing.assert_allclose(np.cov(tca.transform(both).T, bias=True), np.eye(3), atol=1e-8)
    blind = methods.TransferComponents(n_components=3).fit(both)
    assert np.linalg.norm(e @ tca.transform(both)) < np.linalg.norm(e @ blind.transform(both))


@pytest.mark.parametrize("p", [1, 2, 3])
def test_weights_are_equation_11_and_meet_the_constraint(survey, p, monkeypatch):
    monkeypatch.setattr("wayfix.methods.weights.BLOCK_CELLS", 700)
    source, target = survey[0][:100], survey[0][100:]
    weights = methods.TransferWeights(p=p).fit(source, X_target=target)
    beta = np.vstack(list(weights.pair_weights(target)))
    d = cdist(target, source, "minkowski", p=p)
    np.testing.assert_allclose(beta, -np.log(d) + np.log(d.sum(axis=1, keepdims=True)))
    np.testing.assert_allclose(np.exp(-beta).sum(axis=1), 1)
    np.testing.assert_allclose(weights.weights_, beta.mean(axis=0))


def test_an_identical_scan_gets_the_largest_finite_weight(survey):
    weights = methods.TransferWeights().fit(survey[0], X_target=survey[0][[7]]).weights_
    assert np.isfinite(weights).all()
    assert weights.argmax() == 7


def test_hettl_hands_its_weights_to_any_classifier(survey):
    X, y = survey
    hettl = methods.HetTL(classifier=LogisticRegression()).fit(X, y, X[:20] + 1)
    assert hettl.weights_[:20].mean() > 1 > hettl.weights_[20:].mean()
    features = make_pipeline(*hettl.steps_).transform(X)
    expected = LogisticRegression().fit(features, y, hettl.weights_).predict_proba(features)
    np.testing.assert_allclose(hettl.predict_proba(X), expected)

    nearest = KNeighborsClassifier().fit(features, y)
    for classifier, say in (
        ("knn", hettl.weights_),
        (nearest, np.array([hettl.weights_[y == k].mean() for k in y])),
    ):
        votes = (np.eye(5)[y] * say[:, None])[nearest.kneighbors(features)[1]].sum(axis=1)
        voted = methods.HetTL(classifier=classifier).fit(X, y, X[:20] + 1).predict_proba(X)
        np.testing.assert_allclose(voted, votes / votes.sum(axis=1, keepdims=True))


def test_hettl_takes_20_000_scans_a_side_in_far_less_than_1_gib(rng):
    y = np.arange(20_000) % 20
    source, target = rng.normal(-70, 10, (20, 30))[y] + rng.normal(0, 4, (2, 20_000, 30))
    tracemalloc.start()
    hettl = methods.HetTL().fit(source, y, target)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2**28  # The whole matrix of distances would take 3 GiB.
    assert hettl.score(target, y) > 0.99


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (methods.Tree(random_state=0), DecisionTreeClassifier(random_state=0)),
        (methods.Knn(k=3, p=1), KNeighborsClassifier(3, p=1)),
        (methods.Svm(kernel="linear"), SVC(kernel="linear")),
        (methods.Svm(kernel="poly", scheme="ovr"), OneVsRestClassifier(SVC(kernel="poly"))),
    ],
    ids=repr,
)
def test_baselines_answer_as_scikit_learn_does(survey, ours, theirs, rng):
    X, queries = methods.UnitSpread().fit_transform(survey[0]), rng.normal(0, 1, (300, 7))
    np.testing.assert_array_equal(
        ours.fit(X, survey[1]).predict(queries), theirs.fit(X, survey[1]).predict(queries)
    )


@pytest.mark.parametrize("n_at_once", [1, 3, 5])
@pytest.mark.parametrize("kernel", KERNELS)
def test_duels_are_those_of_scikit_learn(survey, kernel, n_at_once, rng, monkeypatch):
    monkeypatch.setattr(duels, "BLOCK_CELLS", n_at_once * 5 * duels.BLOCK_SCANS)
    machine = SVC(kernel=kernel, gamma=0.2, decision_function_shape="ovo")
    machine.fit(methods.UnitSpread().fit_transform(survey[0]), survey[1])
    queries = rng.normal(0, 1, (600, 7))
    winners = np.where(machine.decision_function(queries) > 0, *np.triu_indices(5, 1))
    np.testing.assert_array_equal(duels.duels_won(machine, queries), np.eye(5)[winners].sum(axis=1))


def test_a_stored_svm_whose_gamma_is_scale_answers_as_a_new_one(survey, rng):
    levels, points = np.column_stack([survey[0], np.full(len(survey[1]), -90)]), survey[1]
    new, old = methods.Svm().fit(levels, points), methods.Svm().fit(levels, points)
    old.machines_ = [SVC(decision_function_shape="ovo").fit(old.scaler_.transform(levels), points)]
    (opened,) = storing.unpack(storing.pack([old]))
    assert opened.machines_[0].gamma == new.machines_[0].gamma
    queries = levels + rng.normal(0, 5, levels.shape)
    np.testing.assert_array_equal(opened.predict_proba(queries), new.predict_proba(queries))


@pytest.mark.parametrize(("n_scans", "k"), [(1, 1), (17, 17), (1001, 9), (1001, 100)])
def test_the_sorensen_index_finds_what_a_full_search_does(n_scans, k, rng):
    places = rng.integers(0, 50, n_scans + 40)
    features = rng.normal(1 - abs(places[:, None] - np.arange(50)) / 6, 0.1).clip(0)
    survey, queries = np.split(features.astype(np.float32), [n_scans])
    queries[0] = 0
    index = SorensenIndex(survey.T, places[:n_scans])
    for query, expected in zip(queries, cdist(queries, survey, "braycurtis"), strict=True):
        distances, rows = index.nearest(query, k)
        assert len(set(rows)) == k
        np.testing.assert_allclose(distances, expected[rows], atol=1e-6)
        np.testing.assert_allclose(np.sort(distances), np.sort(expected)[:k], atol=1e-6)


def test_horus_is_naive_bayes_with_added_variance(survey):
    X, y = survey
    variances = X.var(axis=0)
    bayes = GaussianNB(priors=[0.2] * 5, var_smoothing=0.5 * variances.mean() / variances.max())
    np.testing.assert_allclose(
        methods.Horus().fit(X, y).predict_proba(X), bayes.fit(X, y).predict_proba(X), atol=1e-9
    )


def test_a_mixture_tells_two_modes_from_the_middle(rng):
    X = (np.repeat([-80, -40, -60, -60], 50) + rng.normal(0, 1, 200))[:, None]
    gmm = methods.Gmm(random_state=0).fit(X, np.repeat([0, 1], 100))
    modes_dbm = gmm.means_[gmm.owners_ == 0, 0] * gmm.scaler_.scale_ + gmm.scaler_.mean_
    assert sorted(modes_dbm) == pytest.approx([-80, -40], abs=2)
    assert gmm.predict([[-80], [-60], [-40]]).tolist() == [0, 1, 0]


def test_radar_weighs_mean_fingerprints_by_inverse_distance():
    radar = methods.Radar(k=2).fit([[-49], [-51], [-60], [-90]], [0, 0, 1, 2])
    np.testing.assert_allclose(radar.predict_proba([[-52]]), [[0.8, 0.2, 0]])
