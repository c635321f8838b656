"""`wayfix locate` on files that come in blocks, and on many files."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from support.cluster import running_cluster

import wayfix
from wayfix.cli import main
from wayfix.formats import delimited, tables, write_fixes, write_scans
from wayfix.simulate import people

PINS = ["--pin", "0,0,48.1,11.5", "--pin", "30,0,48.1,11.500403"]


@pytest.fixture
def scans(office, office_model, tmp_path, monkeypatch):
    """In the working folder: the model, and these scans as mon.csv and tue.jsonl.gz."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tables, "DRAFT_READINGS", 300)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2000)
    office_model.save("site.wayfix")
    scans = people.traffic(office, 20)
    write_scans(scans, "mon.csv", long=True)
    write_scans(scans, "tue.jsonl.gz")
    return scans


def locate(*arguments):
    return CliRunner().invoke(main, ["locate", "site.wayfix", *arguments])


def x_m(path):
    if path.endswith("geojson"):
        return [f["properties"]["x"] for f in json.loads(Path(path).read_text())["features"]]
    read = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}
    return read.get(path.split(".")[-1], pl.read_excel)(path)["x"].to_list()


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx", "geojson"])
def test_blocks_are_written_as_one_table_or_not_at_all(scans, office_model, extension):
    arguments = ["mon.csv", "-o", output := f"fixes.{extension}", *PINS * (extension == "geojson")]
    assert locate(*arguments).exit_code == 0
    assert x_m(output) == pytest.approx(office_model.locate(scans).x, abs=2e-3)
    before, lines = Path(output).read_bytes(), Path("mon.csv").read_text().splitlines(True)
    # The one kind of fault that shows only after fixes have been written.
    Path("mon.csv").write_text("".join([*lines, lines[-1].replace("phone", "tablet")]))
    refusal = locate(*arguments)
    assert refusal.exit_code == 1
    assert f"mon.csv, line {len(lines) + 1}, column 'device'" in refusal.stderr
    assert Path(output).read_bytes() == before
    assert not list(Path().glob(".*.tmp"))


@pytest.mark.parametrize("option", ["track", "smooth"])
@pytest.mark.parametrize("output", ["fixes.csv", "fixes.parquet"])
def test_a_long_table_in_any_order_is_tracked_as_a_whole(scans, office_model, option, output):
    header, *lines = Path("mon.csv").read_text().splitlines(True)
    Path("mon.csv").write_text("".join([header, *np.random.default_rng(0).permutation(lines)]))
    assert locate("mon.csv", "-o", output, f"--{option}").exit_code == 0
    expected = office_model.locate(wayfix.read("mon.csv"), **{option: True})
    assert x_m(output) == pytest.approx(expected.x, abs=2e-3)


def test_bad_input_leaves_standard_output_empty(scans):
    Path("mon.csv").write_text(Path("mon.csv").read_text() + "cut,short\n")
    refusal = locate("mon.csv")
    assert (refusal.exit_code, refusal.stdout) == (1, "")


def test_many_files_get_a_table_each_though_one_is_bad(scans, office_model):
    Path("bad.csv").write_text("a,b\n-50,weak\n-50,-60\n")
    result = locate("mon.csv", "bad.csv", "tue.jsonl.gz", "-o", "out", "--track")
    assert result.exit_code == 1
    assert "Wrote 120 fixes to 2 of 3 files" in result.stderr
    assert "Error: bad.csv, line 2" in result.stderr
    assert sorted(path.name for path in Path("out").iterdir()) == ["mon.csv", "tue.csv"]
    write_fixes(office_model.locate(scans, track=True), "expected.csv")
    assert x_m("out/mon.csv") == x_m("out/tue.csv") == pytest.approx(x_m("expected.csv"), abs=2e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mon.csv tue.jsonl.gz", "Name a folder"),
        ("mon.csv tue.jsonl.gz -o all.csv", "Name a folder"),
        ("mon.csv tue.jsonl.gz -o .", "mon.csv is also an input"),
        ("mon.csv other/MON.tsv -o out", "would both go to"),
        ("mon.csv - -o out", "Standard input has no name"),
        ("mon.csv -o a.csv --format parquet", "--format is for a folder"),
        ("mon.csv --cluster tcp://127.0.0.1:1", "files that the workers see"),
    ],
)
def test_outputs_that_would_lose_something_are_refused(scans, arguments, message):
    refusal = locate(*arguments.split())
    assert refusal.exit_code
    assert message in refusal.stderr


def test_a_cluster_writes_the_same_files(scans, tmp_path):
    Path("odd.csv").write_text("a,notes\n-50,hello\n")
    arguments = ["mon.csv", "tue.jsonl.gz", "odd.csv", "--format", "parquet", "-o"]
    assert locate(*arguments, "here").exit_code == 0
    with running_cluster(tmp_path, n_workers=1) as cluster:
        result = locate(*arguments, "there", "--cluster", cluster.address)
    assert result.exit_code == 0
    assert "ignored 'notes'" in result.stderr
    assert "1 of 121 scans are unknown" in result.stderr
    for name in ("mon.parquet", "tue.parquet"):
        assert x_m(f"there/{name}") == pytest.approx(x_m(f"here/{name}"), abs=2e-3)
