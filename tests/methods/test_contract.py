import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from wayfix import methods
from wayfix.methods.settings import RULES

ESTIMATORS = [getattr(methods, name)() for name in methods.__all__]


@parametrize_with_checks(ESTIMATORS)
def test_follows_scikit_learn_rules(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_every_setting_has_a_rule(estimator):
    assert estimator.get_params().keys() <= {*RULES, "random_state"}


@pytest.mark.parametrize(
    ("module", "names"),
    {
        "base": "FillUnheard",
        "baselines": "Gmm Horus Knn Logistic Mlp Radar Svm",
        "projections": "FisherDiscriminant TransferComponents UnitSpread VariancePca",
        "reduced": "PcaForest PcaKnn PcaSvm PcaTree",
        "selection": "CorrelationPruner MeanSignalSelector",
        "transfer": "AdaLT HetTL Tca",
        "trees": "Forest Tree",
    }.items(),
)
def test_classes_stay_where_released_model_files_look_for_them(module, names):
    homes = {getattr(methods, name).__module__ for name in names.split()}
    assert homes == {f"wayfix.methods.{module}"}


def test_steps_serve_in_a_pipeline_and_a_grid_search(office_survey):
    pipeline = make_pipeline(
        methods.MeanSignalSelector(),
        methods.CorrelationPruner(),
        methods.VariancePca(),
        methods.FisherDiscriminant(),
        KNeighborsClassifier(),
    )
    rss_dbm = office_survey.to_array()
    search = GridSearchCV(pipeline, {"variancepca__share": [0.1, 0.99]}, cv=2)
    search.fit(rss_dbm, office_survey.room.astype(str))
    assert np.isnan(rss_dbm).any()
    assert search.best_params_ == {"variancepca__share": 0.99}


def test_the_default_engine_needs_no_scikit_learn(office_model, tmp_path):
    office_model.save(tmp_path / "model")
    program = f"""
import sys, wayfix, wayfix.methods, wayfix.methods.neighbours, wayfix.model.catalogue
assert wayfix.load(sys.argv[1]).locate_one({dict.fromkeys(office_model.ap_ids, -60)})
print([name for name in ("sklearn", "scipy", "skops") if name in sys.modules])
"""
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path / "model"], text=True)
    assert output.strip() == "[]"
