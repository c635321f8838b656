import numpy as np
import pytest

import wayfix
from wayfix import InputError, Scans
from wayfix.analysis.periods import by_time
from wayfix.analysis.replay import ADAPTED, NOT_ADAPTED, PLAIN_KNN
from wayfix.simulate import people

MONTH_S = 31 * 86_400


def later(scans, months):
    return scans.with_labels(time_s=scans.time_s + months * MONTH_S)


def test_a_table_is_cut_by_time_and_a_visit_is_never_on_both_sides(office, office_survey):
    traffic = [later(people.traffic(office, 60, seed=month), month) for month in (1, 2)]
    history = by_time(Scans.concat([*traffic, office_survey]), "month")
    assert len(history.survey) == len(office_survey)
    assert [period.name for period in history.periods] == ["2023-12", "2024-01"]
    for period in history.periods:
        assert len(period.traffic) == len(period.test) == 90
        assert not set(period.traffic.xy_m[:, 0]) & set(period.test.xy_m[:, 0])


def test_one_period_or_no_times_is_refused(office_survey):
    with pytest.raises(InputError, match="fall into 1"):
        by_time(office_survey, "year")
    with pytest.raises(InputError, match="both a time"):
        by_time(office_survey.with_labels(time_s=np.nan))


def test_adapting_never_sees_a_label(office, office_survey):
    scans = later(people.traffic(office.with_replaced(range(8), seed=1), 500), 1)
    result = wayfix.replay(by_time(Scans.concat([office_survey, scans]), "month"))
    assert result.steps[0].changes.scans_labelled == 0
    assert result.mean(ADAPTED) < result.mean(NOT_ADAPTED) < result.mean(PLAIN_KNN)


def test_the_library_protocol(shared):
    history = wayfix.read_history(shared / "data/uji-library.zip")
    assert (len(history.survey), len(history.periods)) == (8640, 24)
    for period in history.periods:
        assert (len(period.traffic), len(period.new_survey), len(period.test)) == (3696, 576, 3120)
        assert not set(period.traffic.time_s) & set(period.test.time_s)


def test_the_uminho_protocol(shared):
    history = wayfix.read_history(shared / "data/uminho.zip")
    assert (len(history.survey), len(history.periods)) == (980, 9)
    for period in history.periods:
        assert (period.traffic.xy_m == period.test.xy_m).all()
        assert (period.traffic.time_s < period.test.time_s).all()
    assert len(set(history.rooms_only().survey.room)) == 49
