import json
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wayfix.core.errors import InputError
from wayfix.core.fixes import Fixes
from wayfix.core.scans import Scans
from wayfix.formats import export, read, write_fixes, write_scans

FORMATS = ["csv", "tsv", "csv.gz", "jsonl", "xlsx", "parquet"]
APS = ["02:00:00:00:00:01", "WAP002", "=lobby", "007", 'Café; "2", east']
labels = st.none() | st.sampled_from(["007", "=x", "'=x", "-1", "NA", "-", "100", "1e3", "Küche"])
texts = labels | st.text("ab ,;\t|\"'\n\r=+@-ü5", max_size=8)
metres = st.integers(-(10**9), 10**9).map(lambda mm: mm / 1000)
scan = st.fixed_dictionaries(
    {
        "wifi": st.dictionaries(st.integers(0, 4), st.integers(-940, -200).map(lambda n: n / 10)),
        "xy_m": st.just((np.nan, np.nan)) | st.tuples(metres, metres),
        "time_s": st.just(np.nan) | st.integers(0, 4 * 10**12).map(lambda ms: ms / 1000),
        "floor": labels,
        "room": texts,
        "device": texts,
    }
)


def build(records):
    readings = [(i, *item) for i, record in enumerate(records) for item in record["wifi"].items()]
    columns = {name: [r[name] for r in records] for name in records[0] if name != "wifi"}
    return Scans.from_readings(len(records), APS, *np.reshape(readings, (-1, 3)).T, **columns)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture
def fixes():
    fixes = Fixes.unknown(3)
    fixes.x[:2], fixes.y[:2], fixes.radius[:2] = [1.23456, -1e-5], [4864920.7782, 2], 3.5
    fixes.floor[:2], fixes.room[:2], fixes.known[:2] = "-1", ["=1+1", 'a\r"b"'], True
    return fixes


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("extension", FORMATS)
@settings(max_examples=25)
@given(records=st.lists(scan, min_size=1, max_size=4))
def test_round_trip_loses_nothing(folder, rows, extension, long, records):
    scans = build(records)
    if len({" ".join(room.split()) for room in scans.room if room}) < len({*scans.room} - {None}):
        scans = scans.with_labels(room=None)  # Reading takes these for one room.
    write_scans(scans, folder / f"scans.{extension}", long=long)
    assert rows(read(folder / f"scans.{extension}")) == rows(scans)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("extension", FORMATS)
def test_round_trip_in_many_blocks_or_none(folder, rows, monkeypatch, extension, long):
    monkeypatch.setattr(export, "WIDE_BLOCK_CELLS", 4)
    scans = Scans.from_array([[-50, 100], [100, 100], [-60, -70], [100, 100], [100, -80]])
    for some in (scans, scans[:0], scans[[1]].on_aps([])):
        write_scans(some, folder / f"scans.{extension}", long=long)
        assert rows(read(folder / f"scans.{extension}")) == rows(some)


@pytest.mark.parametrize("extension", FORMATS)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(folder, extension, data):
    path = folder / f"damaged.{extension}"
    scans = Scans.from_array([[-50, 100], [-60, -70]], room="hall", xy_m=(1, 2), time_s=1e9)
    write_scans(scans, path, long=data.draw(st.booleans()))
    content = bytearray(path.read_bytes())
    at = int(data.draw(st.floats(0, 1)) * len(content))
    content[at : at + data.draw(st.integers(0, 20))] = data.draw(st.binary(max_size=4))
    path.write_bytes(content)
    with suppress(InputError):
        read(path)


WORDS = "x y time date scan ap rss room lat lon AP1 wifi -50 100 0 1,5 NA 1e999 1/2/2024 é"
PIECES = [*WORDS.split(), *',,,;\t\n\n\r" {}[]:\0']


@settings(max_examples=400)
@given(st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join).map(str.encode))
def test_any_bytes_are_read_or_refused(folder, content):
    (folder / "any").write_bytes(content)
    with suppress(InputError):
        read(folder / "any")


def test_fix_table_on_standard_output(fixes, capfdbinary):
    write_fixes(fixes, "-")
    assert capfdbinary.readouterr().out == (
        b"x,y,floor,building,room,radius,known\n1.235,4864920.778,-1,,'=1+1,3.5,true\n"
        b'0.0,2.0,-1,,"a\r""b""",3.5,true\n,,,,,,false\n'
    )


@pytest.mark.parametrize(
    ("extension", "load"),
    [
        ("xlsx", lambda path: pl.read_excel(path).to_dicts()),
        ("parquet", lambda path: pl.read_parquet(path).to_dicts()),
        ("jsonl", lambda path: list(map(json.loads, path.read_text().splitlines()))),
    ],
)
def test_fix_tables_keep_labels_plain(fixes, tmp_path, extension, load):
    write_fixes(fixes, tmp_path / f"fixes.{extension}")
    first, _, last = load(tmp_path / f"fixes.{extension}")
    assert list(first.values()) == [1.235, 4864920.778, "-1", None, "=1+1", 3.5, True]
    assert list(last.values()) == [None] * 6 + [False]


def test_a_refused_write_leaves_the_old_file(tmp_path):
    scans = Scans.from_dicts([{"wifi": {"room": -50}}])
    (tmp_path / "a.csv").write_text("old")
    for name, message in [("a.csv", "--long"), ("a.parquet", "--long"), ("a.doc", "which format")]:
        with pytest.raises(InputError, match=message):
            write_scans(scans, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
