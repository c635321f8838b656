"""Real scans, with bounds loose enough for any seed. The benchmarks hold the exact figures."""

import wayfix
from wayfix.analysis.replay import ADAPTED, NOT_ADAPTED, POWED_KNN
from wayfix.core.arrays import group_ids
from wayfix.core.history import History


def test_one_building_of_ujiindoorloc(shared):
    survey, test = (
        wayfix.read(shared / "data/ujiindoorloc.zip", part=p) for p in ("train", "test")
    )
    model = wayfix.fit(survey[survey.building == "0"])
    here = wayfix.evaluate(model, test[test.building == "0"]).overall
    assert here.mean_m < 4.8
    assert here.floor_rate > 0.96
    assert 0.85 < here.radius_rate < 0.97
    assert here.unknown_rate < 0.01
    assert model.locate(test[test.building == "2"]).known.mean() < 0.02
    assert model.locate(test[test.building == "1"]).known.mean() < 0.3  # Next door.


def test_shops_that_a_malls_survey_skipped_are_not_next_door(shared):
    walks = wayfix.read(shared / "data/mall-walks.zip")
    held = group_ids(walks.device) % 4 == 0
    model = wayfix.fit(walks[walks.has_position & ~held], method="knn")
    assert model.locate(walks[walks.has_position & held]).known.mean() > 0.99


def test_the_library_after_its_routers_were_replaced(shared):
    survey, later = (
        wayfix.read(shared / "data/uji-library.zip", part=p) for p in ("01/trn", "24/trn")
    )
    model = wayfix.fit(survey, method="knn")
    assert model.locate(later).known.mean() > 0.99
    changes = model.adapt(later.without_places()).changes
    silent = [*changes.gone, *(old for old, _ in changes.renamed)]
    assert len(silent) > 15
    assert not set(silent) & set(later.heard_aps())


def test_uminho_after_its_access_points_were_replaced(shared):
    history = wayfix.read_history(shared / "data/uminho.zip")
    result = wayfix.replay(History(history.survey, history.periods[6:7]))
    assert result.mean(ADAPTED) < 0.8 * result.mean(NOT_ADAPTED) < result.mean(POWED_KNN)
    assert len(result.steps[0].changes.gone) > 10
