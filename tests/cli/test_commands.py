"""The commands, run as real processes."""

import csv
import io
import json
import subprocess
import sys

import pytest

from wayfix import Scans
from wayfix.cli import COMMANDS
from wayfix.formats import write_scans
from wayfix.simulate import people


@pytest.fixture(scope="module")
def folder(tmp_path_factory, office, office_survey, office_model):
    folder = tmp_path_factory.mktemp("site")
    write_scans(office_survey, folder / "survey.csv")
    write_scans(people.traffic(office, 30), folder / "today.csv")
    office_model.save(folder / "site.wayfix")
    return folder


@pytest.fixture
def run(folder):
    def run(line, stdin=None, fails=False, python=()):
        command = [sys.executable, *python, "-m", "wayfix", *line.split()]
        done = subprocess.run(
            command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert bool(done.returncode) == fails, done.stderr
        assert "Traceback" not in done.stderr
        assert "Warning" not in done.stderr
        return done

    return run


def test_fit_locate_evaluate(run, folder):
    assert run("fit survey.csv -o fitted.wayfix --method powed-knn").stdout == ""
    fixes = list(csv.DictReader(io.StringIO(run("locate fitted.wayfix today.csv").stdout)))
    assert list(fixes[0]) == ["x", "y", "floor", "building", "room", "radius", "known"]
    assert [(fix["floor"], fix["building"], fix["known"]) for fix in fixes] == [
        ("0", "", "true")
    ] * 90
    scores = json.loads(run("evaluate fitted.wayfix today.csv --json --report report.html").stdout)
    assert scores["mean_m"] < 3.5
    assert len(scores["by_device"]) == 6
    assert "Room confusion" in (folder / "report.html").read_text(encoding="utf-8")
    assert "too good" in run("evaluate fitted.wayfix survey.csv").stderr
    assert "too good" not in run("evaluate fitted.wayfix today.csv").stderr


def test_an_unknown_scan_keeps_its_row(run, office_survey):
    lines = [json.dumps({"wifi": wifi}) for wifi in ({"other": -40}, office_survey.as_dict(0), {})]
    _, first, second, third = run(
        "locate site.wayfix -", stdin="\n".join(lines)
    ).stdout.splitlines()
    assert first == third == ",,,,,,false"
    assert second.endswith("true")


def test_locating_loads_no_heavy_library(run):
    imports = run("locate site.wayfix today.csv", python=["-X", "importtime"]).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "matplotlib", "pandas", "rich"}


def test_a_survey_alone_is_cross_validated(run):
    assert "all scans" in run("evaluate survey.csv --method knn").stdout


def test_track_and_smooth_steady_a_still_device(run):
    def jitter_m(options):
        fixes = list(
            csv.DictReader(io.StringIO(run(f"locate site.wayfix today.csv {options}").stdout))
        )
        return sum(
            abs(float(a["x"]) - float(b["x"]))
            for a, b in zip(fixes[1::3], fixes[2::3], strict=True)
        )

    assert jitter_m("--smooth") < jitter_m("--track") < jitter_m("")


def test_convert_changes_no_fix(run):
    run("convert today.csv -o today.parquet --long")
    assert (
        run("locate site.wayfix today.parquet").stdout == run("locate site.wayfix today.csv").stdout
    )


def test_adapt_says_what_changed(run, folder, office):
    changed = office.with_replaced([0], seed=1)
    write_scans(people.traffic(changed).without_places(), folder / "recent.csv")
    changes = json.loads(run("adapt site.wayfix recent.csv -o new.wayfix --json").stdout)
    assert (changes["gone"], changes["new"]) == (
        office.routers[0].ap_ids,
        changed.routers[0].ap_ids,
    )
    assert changes["moved"] == changes["shifted"] == changes["renamed"] == []
    assert "It ignores X" in run("adapt new.wayfix --ignore X -o new.wayfix").stderr


def test_replay_of_a_table(run, folder, office, office_survey):
    later = people.traffic(office, 100)
    write_scans(
        Scans.concat([office_survey, later.with_labels(time_s=later.time_s + 4e7)]),
        folder / "years.csv",
    )
    table = run(
        "replay years.csv --period year --method knn --rooms-only --report replay.html"
    ).stdout
    assert table.startswith("Right room")
    assert "2025" in table
    assert "<svg" in (folder / "replay.html").read_text(encoding="utf-8")


def test_the_demo_tells_the_story(run, folder):
    done = run("demo")
    ours_m, knn_m = (
        float(word) for word in done.stdout.splitlines()[-1].split() if word[0].isdigit()
    )
    assert ours_m < knn_m / 2
    assert "simulated" in (folder / "wayfix-demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("locate missing.wayfix today.csv", "missing.wayfix: No such file"),
        ("locate today.csv site.wayfix", "today.csv is not a wayfix model"),
        ("locate site.wayfix missing.csv", "Cannot read missing.csv"),
        ("locate site.wayfix today.csv -o today.csv", "also an input"),
        ("locate site.wayfix today.csv -o fixes.doc", "which format"),
        ("fit survey.csv -o survey.csv", "also an input"),
        ("fit survey.csv -o nowhere/site.wayfix", "no folder nowhere"),
        ("fit survey.csv -o -", "name a file"),
        ("fit survey.csv -o x --method magic", "choose one of wayfix"),
    ],
)
def test_a_fault_is_one_message(run, line, message):
    done = run(line, fails=True)
    assert message in done.stderr.splitlines()[-1]
    assert done.stdout == ""


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(run, command):
    assert f"  wayfix {command}" in run(f"{command} --help").stdout
