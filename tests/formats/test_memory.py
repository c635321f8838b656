import numpy as np
import pandas as pd
import polars as pl
import pytest

from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats import read

NESTED = [
    {"x": 1.5, "y": 2, "room": "3", "time": 1716285600.25, "wifi": {"a": -48, "b": -60.5}},
    {"wifi": {}},
]
FLAT = [{"x": 1.5, "y": 2, "Room": 3.0, "time": 1716285600250, "a": -48, "b": -60.5}, {"a": None}]
LONG = [
    {"scan": 1, "x": 1.5, "y": 2, "room": 3, "time": 1716285600.25, "ap": "a", "rss": -48},
    {"scan": 2},
    {"scan": 1, "ap": "b", "rss": -60.5},
]


@pytest.mark.parametrize("records", [NESTED, FLAT, LONG])
def test_dicts_of_each_shape(rows, records):
    assert rows(Scans.from_dicts(iter(records))) == NESTED


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, lambda r: pd.DataFrame(r).convert_dtypes()]
)
@pytest.mark.parametrize("records", [FLAT, LONG])
def test_frames_of_each_shape(rows, frame, records):
    assert rows(Scans.from_frame(frame(records))) == NESTED


@pytest.mark.parametrize("long", [False, True])
def test_the_rows_of_a_frame_as_dicts(rows, long):
    scans = Scans.from_dicts(NESTED)
    for dicts in (
        scans.to_polars(long=long).to_dicts(),
        scans.to_pandas(long=long).to_dict("records"),
    ):
        assert rows(Scans.from_dicts(dicts)) == NESTED


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("convert", [Scans.to_polars, Scans.to_pandas])
def test_round_trip_through_frames(rows, convert, long):
    assert rows(Scans.from_frame(convert(Scans.from_dicts(NESTED), long=long))) == NESTED


def test_readings_nested_in_a_frame_or_parquet(rows, tmp_path):
    frame = pl.DataFrame([NESTED[0]])
    frame.write_parquet(tmp_path / "a.parquet")
    assert rows(Scans.from_frame(frame)) == rows(read(tmp_path / "a.parquet")) == NESTED[:1]
    assert rows(Scans.from_frame(pd.DataFrame(NESTED))) == NESTED


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"room": ["hall"], "a": [-50]}).set_index("room")
    assert Scans.from_frame(frame).room[0] == "hall"


def test_arrays(rows):
    scans = Scans.from_array([[-50, np.nan], [100, 100]], room=["k", None])
    assert rows(scans) == [{"room": "k", "wifi": {"WAP001": -50}}, {"wifi": {}}]
    assert Scans.from_array([-50, -60], ["x", "room"]).ap_ids == ("x", "room")
    assert Scans.from_array([70, 0], unit="percent").as_dict(0) == {"WAP001": -65}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Scans.from_array([[-50, -60]], ["a", "A"]), "name the same thing"),
        (lambda: Scans.from_array([[-50, -60]], ["a"]), "2 columns, but ap_ids has 1"),
        (lambda: Scans.from_array([[-50, -np.inf]]), "row 0, column 'WAP002'"),
        (lambda: Scans.from_array([[55, 80]]), "not a level in dBm"),
        (lambda: Scans.from_array([["weak"]]), "must be numbers"),
        (lambda: Scans.from_dicts([{"a": -50}, 3]), "item 1: '3' is not a scan"),
        (lambda: Scans.from_dicts([{"a": -50, "A": -60}]), "given twice"),
        (lambda: Scans.from_frame(pd.DataFrame([[-50, -60]], columns=["a", "a"])), "same thing"),
        (lambda: Scans.from_frame([]), "DataFrame"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(InputError, match=message):
        build()
