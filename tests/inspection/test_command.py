"""`wayfix inspect`: its text, its JSON and its page."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import wayfix
from wayfix.analysis import diagnostics
from wayfix.cli.inspect import inspect
from wayfix.formats import write_scans

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def run(tmp_path):
    def run(survey, *options):
        write_scans(survey, tmp_path / "survey.csv")
        arguments = [str(argument) for argument in (tmp_path / "survey.csv", *options)]
        return CliRunner().invoke(inspect, arguments, catch_exceptions=False, color=True)

    return run


def test_a_clean_survey_gets_a_bound_and_no_finding(run, office_survey):
    text = run(office_survey).stdout
    assert text.startswith("Nothing in this survey needs attention.")
    assert "Best spot" in text


def test_json_and_page_hold_every_access_point(run, office_survey, tmp_path):
    options = "--against", tmp_path / "survey.csv", "--json", "--report", tmp_path / "page.html"
    found = json.loads(run(office_survey, *options).stdout)
    assert found["findings"] == []
    assert found["comparison"]["shift_db"] == 0
    assert sorted(row["ap"] for row in found["access_points"]) == office_survey.heard_aps()
    bound = found["floors"][0]["bound"]
    assert 0 < bound["new_spot"]["mean_bound_m"] < np.mean(bound["bound_m"]) < 5
    maps = [
        s for s in (tmp_path / "page.html").read_text("utf-8").split("<h2>") if "Signal maps" in s
    ]
    assert all(ap in "".join(maps) for ap in office_survey.ap_ids)


def test_users_text_stays_text_in_a_mixed_survey(run, office_survey, tmp_path):
    odd = "<b>$x^$\x1b[2J"
    survey = replace(office_survey, ap_ids=(odd, *office_survey.ap_ids[1:]))
    survey = wayfix.Scans.concat([survey, survey[0].with_labels(xy_m=np.nan, room=odd)])
    text = run(survey.with_labels(floor=odd), "--report", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<b>$x^$" in text
    assert "&lt;b&gt;$x^$" in page
    assert "<b>" not in page
    assert "\x1b[2J" not in text + page


@pytest.mark.parametrize("labels", [{"room": None}, {"xy_m": np.nan, "floor": None}])
def test_one_scan_is_a_survey(run, office_survey, tmp_path, labels):
    options = "--against", tmp_path / "survey.csv", "--json", "--report", tmp_path / "page.html"
    found = json.loads(run(office_survey[0].with_labels(**labels), *options).stdout)
    assert "Only one spot was surveyed" in [finding["title"] for finding in found["findings"]]
    assert found["floors"][0]["bound"] is None
    assert found["access_points"][0]["shapiro_q"] is None


def test_the_report_never_replaces_the_survey(run, office_survey, tmp_path):
    assert "also an input" in run(office_survey, "--report", tmp_path / "survey.csv").stderr


def test_the_librarys_replaced_access_points_are_found(shared):
    survey, soon, late = (
        wayfix.read(shared / "data/uji-library.zip", part=part)
        for part in ("01/trn01", "01/tst01", "20/tst01")
    )
    assert not diagnostics.inspect(survey, soon).comparison.changes.gone
    changes = diagnostics.inspect(survey, late).comparison.changes
    assert len(changes.gone) + len(changes.renamed) >= 15
    assert not set(changes.gone) & set(late.heard_aps())
