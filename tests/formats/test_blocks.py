"""A file read in blocks gives the scans, notes and refusals of the same file read whole."""

import gzip
import io
import json
import subprocess
import sys
import tempfile
import tracemalloc

import numpy as np
import polars as pl
import pytest

import wayfix
from wayfix import InputError, Scans
from wayfix.formats import blocks, delimited, files, limits, records, tables, write_scans
from wayfix.simulate import people


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(tables, "DRAFT_READINGS", 40)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 60)
    monkeypatch.setattr(files, "PIECE_BYTES", 100)
    monkeypatch.setattr(records, "BLOCK_VALUES", 10)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 600)


def in_one_block(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "DRAFT_READINGS", 10**9)
        return wayfix.read(path)


def late(header, usual, last):
    """A table whose last row alone settles something."""
    return "\n".join([header, *[usual] * 30, last, ""])


def long_rows(pairs):
    return "scan,room,ap,rss\n" + "".join(f"s{s},r{s},a{a},{-40 - s - a}\n" for s, a in pairs)


@pytest.mark.parametrize(
    ("table", "first", "remark"),
    [
        (late("time,a", "03/05/2024 10:00,-50", "21/05/2024,-50"), {"time": 1714730400}, None),
        (late("time,a", "05/03/2024 10:00,-50", "05/21/2024,-50"), {"time": 1714730400}, None),
        (late("time,a", "45415,-50", "12,-50"), {"time": 45415}, None),
        (late("x;y;a", "1.234;2;-50", "1.5;2;-50"), {"x": 1.234}, None),
        (late("x,y,a", "0.00011,0.00012,-50", "5,5,-50"), {"x": 0.00011}, None),
        (late("room,a", "NA,-50", "hall,NA"), {"room": None}, None),
        (late("room,a", "Hall,-50", "\n".join(["hall,-50"] * 31)), {"room": "hall"}, "took 'Hall'"),
        (late("room,a", "den,-50", "Küche,-50").encode("cp1252"), {"room": "den"}, "Windows-1252"),
        (late("a,b", "-50,-100", "-50,-60"), {"wifi": {"a": -50}}, "took -100"),
        (late("a,b", "-50,-100", "-50,-101"), {"wifi": {"a": -50, "b": -100}}, None),
        (late("a,b", "-50,-5", "-50,-6"), {"wifi": {"a": -50}}, "ignored 'b'"),
        (late("a,b", "-50,-5", "-50,-60"), {"wifi": {"a": -50, "b": -5}}, None),
        (late("a,b", "-50,0", "-50,-60"), {"wifi": {"a": -50}}, "dropped 30 readings"),
        (late('{"a": -50}', '{"a": -50}', '{"b": -60, "room": "den"}'), {"room": None}, None),
        (long_rows([*((s, 0) for s in range(20)), (0, 1)]), {"wifi": {"a0": -40, "a1": -41}}, None),
        (long_rows([*((s, 0) for s in range(20)), (0, 0)]), {"room": "r0"}, "kept the strongest"),
    ],
    ids=range(16),
)
def test_the_last_row_counts_for_the_first_block(tmp_path, rows, caplog, table, first, remark):
    (path := tmp_path / "table").write_bytes(table.encode() if isinstance(table, str) else table)
    parts = list(wayfix.read_blocks(path))
    assert len(parts) > 1 or table.startswith("scan")
    assert {name: rows(parts[0])[0].get(name) for name in first} == first
    assert [remark in message for message in caplog.messages] == [True] * bool(remark)
    assert rows(Scans.concat(parts)) == rows(wayfix.read(path)) == rows(in_one_block(path))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (late("time,a", "03/05/2024,-50", "04/05/2024,-50"), "line 2, .* day or the month"),
        (late("time,a", "13/05/2024,-50", "05/13/2024,-50"), "line 2, .* unlike other rows"),
        (late("x;y;a", "1.234;2;-50", "1,5;2;-50"), "line 2, .* thousands or decimals"),
        (late("x,y,a", "0.00011,0.00012,-50", "0.00013,0,-50"), "line 2, .* in degrees"),
        (late("a,b", "-50,good", "-50,-60"), "line 2, column 'b': 'good' is not a level"),
        (late("AP1,AP2", "-50,55", "-50,60"), r"line 2, .* like it \(31\)"),
        (late("a,b", "-50,-60", "-50"), "line 32: the header has 2 cells"),
        (long_rows((s, 0) for s in range(20)) + "s0,den,b,-50\n", "line 22, .* in line 2 of"),
        (late("ap,rss", "a,-50", "b,-50"), "Add a column 'scan'"),
    ],
    ids=range(9),
)
def test_a_refusal_comes_before_any_block_and_names_the_same_place(tmp_path, table, message):
    (path := tmp_path / "table").write_text(table)
    with pytest.raises(InputError, match=message) as whole:
        in_one_block(path)
    with pytest.raises(InputError) as in_blocks:
        next(wayfix.read_blocks(path))
    assert str(in_blocks.value) == str(whole.value)


@pytest.mark.parametrize("long", [False, True], ids=["wide", "long"])
@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.jsonl", "a.parquet"])
def test_every_format_from_a_file_and_a_pipe(tmp_path, rows, monkeypatch, office, name, long):
    scans = people.traffic(office, 15, 2)
    write_scans(scans, path := tmp_path / name, long=long)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    for source in (path, "-"):
        parts = list(wayfix.read_blocks(source))
        assert len(parts) > 1
        assert [row for part in parts for row in rows(part)] == rows(scans)


def test_rows_in_any_order_are_joined_and_the_cost_is_noted(tmp_path, rows, caplog):
    pairs = np.random.default_rng(0).permutation([(s, a) for s in range(30) for a in range(4)])
    (path := tmp_path / "a.csv").write_text(long_rows(pairs.tolist()))
    scans = Scans.concat(list(wayfix.read_blocks(path)))
    assert "sort it by scan" in caplog.text
    assert scans.room.tolist() == [f"r{s}" for s in dict.fromkeys(pairs[:, 0])]
    assert rows(scans) == rows(in_one_block(path))


def test_parquet_with_its_readings_nested(tmp_path, rows):
    expected = [{"room": f"r{n}", "wifi": {"a": -40.0 - n % 9}} for n in range(50)]
    pl.DataFrame(expected).write_parquet(path := tmp_path / "a.parquet")
    assert rows(Scans.concat(list(wayfix.read_blocks(path)))) == expected


@pytest.mark.parametrize("form", ["wide", "long", "json"])
def test_memory_does_not_follow_the_file(tmp_path, monkeypatch, form):
    monkeypatch.setattr(tables, "DRAFT_READINGS", 2000)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 5000)
    monkeypatch.setattr(records, "BLOCK_VALUES", 2000)
    monkeypatch.setattr(files, "PIECE_BYTES", 5000)
    wifi = {f"AP{ap}": -40 - ap for ap in range(20)}
    header, line = {
        "wide": (",".join(wifi) + "\n", ",".join(map(str, wifi.values())) + "\n"),
        "long": ("scan,ap,rss\n", "".join(f"#,{ap},{rss}\n" for ap, rss in wifi.items())),
        "json": ("", json.dumps({"wifi": wifi}) + "\n"),
    }[form]
    peaks = []
    for n_scans in (10, 300, 2400):
        text = header + "".join(line.replace("#", str(n)) for n in range(n_scans))
        (path := tmp_path / "a.gz").write_bytes(gzip.compress(text.encode()))
        tracemalloc.start()
        assert sum(map(len, wayfix.read_blocks(path))) == n_scans
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


def test_only_the_length_of_a_line_is_limited(tmp_path, monkeypatch):
    for limit in ("MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_LINE_CHARACTERS"):
        monkeypatch.setattr(limits, limit, 50)
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(late("a", "-50", "-60").encode()))
    assert sum(map(len, wayfix.read_blocks(path))) == 31
    path.write_text("a," * 500)
    with pytest.raises(InputError, match="more than 50 characters in a line"):
        next(wayfix.read_blocks(path))


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_gzip_file_is_measured_before_it_is_held(tmp_path, monkeypatch, is_piped):
    def content():
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE, text=True) as cat:
            monkeypatch.setattr(sys, "stdin", cat.stdout)
            return files.read_bytes(None if is_piped else path)

    monkeypatch.setattr(files, "PIECE_BYTES", 1000)
    data = b"a,b\n" + b"-50,-60\n" * 500_000
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(data[:99]) + gzip.compress(data[99:]))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(data))
    assert content() == data
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(data) - 1)
    tracemalloc.start()
    with pytest.raises(InputError, match="bytes when unpacked"):
        content()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < len(data) / 10


def test_a_missing_temporary_folder_is_named_with_the_cure(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    (path := tmp_path / "a.csv").write_text(late("a,b", "-50,-60", "-50,-60"))
    with pytest.raises(OSError, match=r"set TMPDIR .*gone"):
        next(wayfix.read_blocks(path))
