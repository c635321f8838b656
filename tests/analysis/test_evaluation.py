import numpy as np
import pytest

import wayfix
from wayfix import Fixes, InputError, Scans
from wayfix.analysis.evaluation import Evaluation
from wayfix.reports.accuracy import write_report


def test_scores_against_a_worked_example():
    truth = Scans.from_array(
        np.full((4, 1), -50),
        xy_m=[(0, 0), (0, 0), (4, 0), (4, 0)],
        floor=[1, 1, 1, 2],
        building="A",
        room=["hall", "hall", None, "attic"],
        device=["p", "p", "q", "q"],
    )
    fixes = Fixes.unknown(4)
    fixes.x[:3], fixes.y[:3], fixes.radius[:3], fixes.known[:3] = [3, 0, 4], [4, 1, 0], 2, True
    fixes.floor[:3], fixes.building[:3], fixes.room[:3] = "1", ["A", "B", "A"], "Hall"
    evaluation = Evaluation.of(fixes, truth, survey=truth)
    # The unknown scan is scored at the survey's centre, (2, 0): the errors are 5, 1, 0 and 2.
    assert evaluation.overall == pytest.approx(
        (4, 0.25, 2, 1.5, 2.75, 4.55, 2.5, 0.5, 0.5, 2 / 3, 0.5)
    )
    assert {name: s.mean_m for name, s in evaluation.by_device.items()} == {"p": 3, "q": 1}
    assert {name: s.scans for name, s in evaluation.by_floor.items()} == {
        "floor 1": 3,
        "floor 2": 1,
    }


def test_scans_without_labels_cannot_be_scored(office_model, office_survey):
    with pytest.raises(InputError, match="label"):
        wayfix.evaluate(office_model, office_survey.without_places())


def test_cross_validation_never_tests_a_visit_against_itself(office_survey):
    """Each spot has one visit, so a leak would give errors far below the 3 m between spots."""
    assert wayfix.cross_validate(office_survey, method="knn").overall.mean_m > 1.5


def test_repeated_scans_do_not_flatter_cross_validation(caplog):
    """Five distinct scans a room, each sent ten times. They are noise, so chance is the truth."""
    noise = np.random.default_rng(0).integers(-90, -40, (15, 12))
    survey = Scans.from_array(np.repeat(noise, 10, axis=0), room=np.repeat(["a", "b", "c"], 50))
    first, second = (wayfix.cross_validate(survey).overall for _ in range(2))
    assert first == second
    assert first.room_rate < 0.7
    assert "Too few visits" in caplog.text


def test_names_stay_text_in_the_report(office_survey, tmp_path):
    name = "<script>alert(1)</script> $\\frac$"
    rooms = np.where(office_survey.room == "room 0.01", name, office_survey.room)
    survey = office_survey.with_labels(room=rooms, floor=name)
    write_report(
        wayfix.evaluate(wayfix.fit(survey, method="knn"), survey), tmp_path / "r.html", name
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") >= 3
    assert page.count("<svg") == 2


def test_the_report_takes_floors_on_other_scans_than_positions(office_survey, tmp_path):
    truth = Scans.concat(
        [office_survey[:5].with_labels(floor=None), office_survey[5:9].with_labels(xy_m=np.nan)]
    )
    write_report(wayfix.evaluate(wayfix.fit(office_survey, method="knn"), truth), tmp_path / "r")
    assert "all scans: " in (tmp_path / "r").read_text(encoding="utf-8")
