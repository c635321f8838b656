"""The studies on cut-down data, with kNN standing in for the slow default engine."""

import csv
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from wayfix import Scans, methods
from wayfix.cli import main
from wayfix.formats import write_scans
from wayfix.formats.datasets import open_dataset
from wayfix.studies import ada_lt, ada_lt_checks, pca_sweeps, trials
from wayfix.studies.results import PUBLISHED
from wayfix.studies.trials import ENGINE, Split

# The paper prints other numbers in its 95% row for the test sets.
TRUE_95 = {
    "01/tst01": 88,
    "01/tst02": 83,
    "01/tst03": 75,
    "01/tst04": 81,
    "01/tst05": 80,
    "02/tst01": 79,
    "03/tst01": 89,
    "04/tst01": 76,
}


@pytest.fixture(scope="module")
def library(shared):
    return open_dataset(shared / "data/uji-library.zip")


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Runs the command, and returns its CSV tables as {name: {row: {column: cell}}}."""
    monkeypatch.setattr(trials, "DEFAULT_METHOD", "knn")

    def run(name, data):
        outputs = ["--csv", str(tmp_path / "tables"), "--report", str(tmp_path / "report.html")]
        result = CliRunner().invoke(main, ["study", name, str(data), *outputs])
        assert result.exit_code == 0, (result.exception, result.stderr)
        page, tables = (tmp_path / "report.html").read_text("utf-8"), {}
        for path in (tmp_path / "tables").iterdir():
            rows = csv.DictReader(path.read_text("utf-8").splitlines())
            tables[path.stem[3:]] = {row.pop(""): row for row in rows}
        assert page.count("<table>") == len(tables)
        assert "<svg" in page
        assert ENGINE in result.stdout
        return tables

    return run


@pytest.mark.parametrize("table", ["Table 7", "Table 8"])
def test_component_counts_are_the_papers(table, library):
    published = PUBLISHED["ada-lt"]["counts"][table]
    assert len(published) >= 8
    for part, counts in published.items():
        expected = [*counts[:4], TRUE_95.get(part, counts[4]), counts[5]]
        assert ada_lt_checks.component_counts(library.read(part)) == expected, part


def test_77_of_620_access_points_show_signal(library):
    support = methods.MeanSignalSelector().fit(library.read("01/trn01").to_array()).get_support()
    assert (support.sum(), len(support)) == (77, 620)


def test_a_trial_scores_the_winning_point():
    survey = Scans.from_array([[-40], [-80]], ["a"], xy_m=[[0, 0], [10, 10]])
    test = Scans.from_array([[-45]], ["a"], xy_m=[[3, 4]])
    scores = Split(survey, [test]).run(methods.Radar(k=2)).scores
    assert (scores.manhattan_m, scores.mean_m) == (7, 5)


def test_ada_lt_study(study, shared, tmp_path, monkeypatch):
    monkeypatch.setattr(ada_lt, "N_MONTHS", 1)
    for name in trials.LABELS.keys() - {"knn", "tree"}:
        monkeypatch.delitem(trials.LABELS, name)
    with zipfile.ZipFile(shared / "data/uji-library.zip") as archive:
        for name in archive.namelist():
            if any(f"/0{month}/{sets}" in name for month in "12" for sets in ("trn01", "tst")):
                path = tmp_path / "library" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(b"".join(archive.read(name).splitlines(True)[::3]))
    tables = study("ada-lt", tmp_path / "library")
    rows = tables["month-1-mean-signal-features-metres"]
    assert list(rows)[-1] == ENGINE
    assert [rows["Ada-LT IP"][f"Paper {n}"] for n in "15"] == ["1.25", "1.27"]
    assert float(rows["kNN"]["Eucl. 1"]) < float(rows["kNN"]["MAE 1"]) < 4.2
    components = tables["month-1-principal-components-mae-in-metres"]["Ada-LT IP"]
    assert (components["Paper 50%"], components["Paper 80%"]) == ("2.01", "1.68")


def test_hettl_study_escapes_names(study, office_survey, tmp_path):
    survey = office_survey[office_survey.spot_ids() % 8 == 0]
    names = [f"=ap{n}" for n in range(len(survey.ap_ids))]
    visits = np.arange(len(survey))
    days = (20_000 + visits % 2) * 86_400 + 100 * visits
    dated = Scans.from_array(survey.to_array(), names, xy_m=survey.xy_m, time_s=days, visit=visits)
    write_scans(dated, tmp_path / "site.csv")
    tables = study("hettl", tmp_path / "site.csv")
    assert all(name.startswith("'=ap") for name in tables["pearson-correlation"])
    after = tables["after-transfer-mae-in-metres"]
    assert list(after)[-1] == ENGINE
    assert after["HetTL"]["Paper, Hybrid"] == "1.35"
    assert "Median point" in tables["access-points-simulated-bound-in-metres"]
    assert tables["gain-in-mae"]["kNN"]["And weights, m"] == after["kNN"]["Hybrid"]


def test_pca_study(study, office_survey, tmp_path, monkeypatch):
    monkeypatch.setattr(pca_sweeps, "N_POINTS", 8)
    monkeypatch.setattr(pca_sweeps, "TREE_COUNTS", (1, 8))
    write_scans(office_survey[::3], tmp_path / "site.csv")
    tables = study("pca", tmp_path / "site.csv")
    assert list(tables["accuracy"])[-1] == ENGINE
    assert tables["accuracy"]["SVM, PCA"]["Paper: mean, m"] == "6.30"
    assert len(tables["error-by-kernel-metres"]) == 4 * 2 + 1
    assert 0 < float(tables["size-of-the-radio-map"]["PCA"]["Share, %"]) < 100


@pytest.mark.parametrize(
    ("name", "message"), [("ada-lt", "uji-library"), ("hettl", "periods"), ("pca", "x and y")]
)
def test_unsuitable_data_are_refused(name, message, tmp_path):
    rooms = Scans.from_array([[-40], [-80]], ["a"], room=["hall", "den"], time_s=1.7e9)
    write_scans(rooms, tmp_path / "rooms.csv")
    result = CliRunner().invoke(main, ["study", name, str(tmp_path / "rooms.csv")])
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_data_set_with_only_its_survey_is_refused(shared, tmp_path):
    with zipfile.ZipFile(shared / "data/uji-library.zip") as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if "/01/t" in name])
    result = CliRunner().invoke(main, ["study", "hettl", str(tmp_path)])
    assert "no period after the survey" in result.stderr
