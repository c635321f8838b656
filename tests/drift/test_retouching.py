from dataclasses import replace

import numpy as np
import pytest

from wayfix import Scans
from wayfix.core.locator import Training
from wayfix.core.places import Places
from wayfix.drift.retouching import retouched


def nudges_db(survey, change_db):
    """What each reading of the survey gains when the survey is heard again with these changes."""
    later = replace(survey, rss_dbm=survey.rss_dbm + np.float32(change_db))
    scans, places = Scans.concat([survey, later]), Places.of(survey)
    surveyed = np.arange(len(scans)) < len(survey)
    after = retouched(Training(scans, places, places.index_of(scans)), surveyed, ~surveyed)
    assert np.array_equal(after.scans[~surveyed].rss_dbm, later.rss_dbm)
    return after.scans[surveyed].rss_dbm - survey.rss_dbm


def test_a_tilted_antenna_is_partly_followed_and_the_others_are_left_alone(office_survey):
    tilted = office_survey.ap_index == np.bincount(office_survey.ap_index).argmax()
    x_m = office_survey.xy_m[office_survey.scan_index, 0]
    change_db = tilted * np.interp(x_m, (x_m.min(), x_m.max()), (-6, 6))
    found_db = nudges_db(office_survey, change_db)
    assert np.corrcoef(found_db[tilted], change_db[tilted])[0, 1] > 0.95
    assert 0.25 < found_db[tilted].std() / change_db[tilted].std() < 1
    assert abs(found_db[~tilted]).max() < 0.5


def test_a_phone_that_reads_everything_stronger_changes_nothing(office_survey):
    assert nudges_db(office_survey, 5) == pytest.approx(0, abs=0.5)
