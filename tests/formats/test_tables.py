import gzip
import io
import json
import subprocess
import sys
from datetime import datetime

import pytest
import xlsxwriter

from wayfix.core.errors import InputError
from wayfix.formats import delimited, limits, read

MAC = "02:00:00:00:00:0a"
WIDE = f"x,y,floor,room,{MAC},lobby-ap\n1.5,2,-1,Küche,-48.5,\n3,4,2,hall,100,-70\n"
LONG = (
    f"scan,x,y,floor,room,ap,rss\nb,1.5,2,-1,Küche,{MAC},-48.5\na,3,4,2,hall,lobby-ap,-70\n"
    "b,1.5,2,-1,Küche,lobby-ap,\n"
)
EXPECTED = [
    {"x": 1.5, "y": 2, "floor": "-1", "room": "Küche", "wifi": {MAC: -48.5}},
    {"x": 3, "y": 4, "floor": "2", "room": "hall", "wifi": {"lobby-ap": -70}},
]
FORMS = {
    "plain": lambda t: t,
    "bom": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: t.replace(",", "\t").encode("utf-16"),
    "cp1252": lambda t: t.encode("cp1252"),
    "gzip": lambda t: gzip.compress(t.encode()),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "cr": lambda t: t.replace("\n", "\r"),
    "titles": lambda t: "Survey; first floor, May\nThreshold,-90\n\n" + t,
    "empty rows": lambda t: t.replace("\n", "\n,,\n\n"),
    "empty columns": lambda t: t.replace("\n", ",,\n"),
    "index": lambda t: "".join(f"{i or ''},{row}\n" for i, row in enumerate(t.splitlines())),
    "spaces": lambda t: t.replace(",", " , ").replace("room", "ROOM"),
    "quotes": lambda t: '"' + t.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "units": lambda t: t.replace("x,y", "X (m),y_m").replace("-70", "-70 dBm"),
    "units row": lambda t: t.replace(
        "\n",
        "\n"
        + ",".join("(m)" if name in "xy" else "[-]" for name in t.split("\n")[0].split(","))
        + "\n",
        1,
    ),
    "minus": lambda t: t.replace(",-", ",\u2212"),
    "words for nothing": lambda t: t.replace(",\n", ",N/A\n").replace(",100", ",-"),
    "mac spelling": lambda t: t.replace(MAC, "02-00-00-00-00-0A"),
    "float floors": lambda t: t.replace(",-1,", ",-1.0,"),
}


@pytest.mark.parametrize("table", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_reads_alike(read_text, rows, table, form):
    assert rows(read_text(FORMS[form](table))) == EXPECTED


@pytest.mark.parametrize("form", FORMS)
def test_the_path_for_large_files_reads_alike(read_text, rows, monkeypatch, form):
    monkeypatch.setattr(delimited, "POLARS_CHARACTERS", 0)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 30)
    assert rows(read_text(FORMS[form](WIDE))) == rows(read_text(FORMS[form](LONG))) == EXPECTED


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "is empty"),
        pytest.param("Title\n\n" * 30 + WIDE, "more than 50 rows above", id="titles"),
        ("-50,-60,100\n-51,-61,100\n", "no header"),
        ("room,a,b\nk,-50,-60\nk,-50\n", "line 3: the header has 3 cells, but this row has 2"),
        ("room,a\nk,-50\nk,-50,-60\n", "line 3: .* this row has 3"),
        ('room,a\n"k,-50\nk,-50\n', "line 2: .* stray quote"),
        (f"{MAC},02-00-00-00-00-0A\n-50,-60\n", "columns 1 .* and 2 .* name the same thing"),
        (f"{MAC},{MAC}.1\n-50,-60\n", "name the same thing"),
        ("x,X ,y,a\n1,2,3,-50\n", "name the same thing"),
        ("room,a\nk,-50\nk,weak\n", "line 3, column 'a': 'weak' is not a level"),
        ("room,,a\nk,-50,-60\n", "column 2: -50 is in a column with no name"),
        ("a,tilt\n-50,-20\n-50,3\n-50,4\n", "column 'tilt': 3 stands among levels"),
        ("x,a\n1,-50\n", "'1' has no y"),
        ("x,y,a\n1,2,-50\n,2,-50\n", "line 3, column 'y': '2' has no x"),
        ("x,y,a\n1,inf,-50\n", "'inf' is not a number"),
        ('x,y,a\n"1,234",2.5,-50\n', "thousands or decimals"),
        ("x;y;a\n1.234;2,5;-50\n", "thousands or decimals"),
        ("x (px),y (px),a\n1,2,-50\n", "Convert the column to metres"),
        ("Lat,Lon,a\n39.99,-73.06,-50\n", "is in degrees"),
        ("x,y,a\n-0.06712,39.99281,-50\n-0.06755,39.99301,-60\n", "is in degrees"),
        ("room,AP1,AP2\nk,55,80\nk,60,100\n", r'--unit percent \(unit="percent" in Python\)'),
        ("room,a,b\nk,55,80\n", "--unit percent"),
        ("room,AP1\nk,55%\n", "--unit percent"),
        ("AP1,AP2,AP3\n-50,1,1\n", r"--not-heard 1 \(not_heard=1 in Python\)"),
        ("time,a\n03/04/2024 10:00,-50\n", "day or the month first"),
        ("time,a\n13/04/2024,-50\n04/13/2024,-50\n", "unlike other rows"),
        ("time,a\n10:00:00,-50\n", "not a date and time"),
        ("time,a\n45415.41,-50\n", "count of days"),
        ("time,a\n1.71473E+12,-50\n", "rounded off"),
        ("ssid,rssi\nhome,-50\n", "Name that column 'ap'"),
        ("ap,rss\na,-50\na,-51\n", "Add a column 'scan'"),
        ("scan,ap,rss\n1,a,-50\n,b,-51\n", "line 3, column 'scan': the empty cell"),
        ("scan,ap,rss\n1,,-50\n", "names no access point"),
        ("scan,room,ap,rss\n1,k,a,-50\n1,h,b,-50\n", "line 3, .*'h' differs from 'k' in line 2"),
        ("scan,x,y,ap,rss\n1,1,2,a,-50\n1,1,3,b,-50\n", "column 'y': '3' differs"),
        ("scan,time,ap,rss\n1,0,a,-50\n1,600,b,-50\n", "'600' differs"),
        ("name,age\nAda,36\n", "found no levels"),
        ('{"wifi": {"a": -50}}\n{"wifi": \n', "line 2: not valid JSON"),
        ('{"wifi": {"a": -50, "a": -60}}\n', "given twice"),
        ('{"wifi": {"a": "weak"}}\n', "line 1, column 'a': 'weak'"),
        ('{"wifi": {"a": true}}\n', "not a level"),
        ('# Monday\n{"wifi": {"a": -50}}\n', "line 1: not valid JSON"),
        ('{"wifi": [1]}\n', "must map access points"),
        ('{"a": ' + "[" * 50 + "]" * 50 + "}", "nested more than"),
        pytest.param('{"a": ' * 100_000, "nested more than", id="deep"),
        (b"PK\x03\x04 and no more", "cannot be read as an Excel workbook"),
        pytest.param("Setting,on\n" * 60 + "x,y,a\n1,2,-50\n", "50 rows above", id="titles"),
        (b"PAR1\0\0\0\0", "cannot be read as Parquet"),
        (gzip.compress(WIDE.encode(), mtime=0)[:-9], "cannot be read as gzip"),
    ],
)
def test_doubtful_tables_are_refused_with_place_and_cure(read_text, table, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_text(table)
    assert "table.csv" in str(refusal.value)


@pytest.mark.parametrize(
    ("table", "options", "heard", "remark"),
    [
        ("a,z,USERID,notes\n-50,-12,7,hi\n", {}, [{"a": -50}], "ignored 'z', 'USERID', 'notes'"),
        ("a,b\n-50,0\n0,-60\n", {}, [{"a": -50}, {"b": -60}], "dropped 2 readings"),
        ("a,b\n-50,3\n-51,-60\n", {}, [{"a": -50}, {"a": -51, "b": -60}], "line 2, column 'b'"),
        ("a,AP2\n-50,-200\n", {}, [{"a": -50}], "dropped 1 reading"),
        ("a,b\n-50,-110\n", {}, [{"a": -50}], "took -110 to mean not heard"),
        ("a,b,c\n-50,-100,-100\n", {}, [{"a": -50}], "took -100 to mean not heard"),
        ("a,b,c\n-100,-100,\n", {}, [{"a": -100, "b": -100}], None),
        ("a,b\n-50,-110\n", {"not_heard": 100}, [{"a": -50, "b": -110}], None),
        ("a,b\n-50,1\n", {"not_heard": 1}, [{"a": -50}], None),
        ("a,b,c\n70%,100,0\n", {"unit": "percent"}, [{"a": -65, "b": -50}], None),
        ("scan,ap,rss\n1,a,70\n", {"unit": "percent-nmcli"}, [{"a": -58}], None),
        ("a,b\n61,100\n", {"unit": "unsigned"}, [{"a": -61}], None),
        ("a,b,c,d\n100,,-50,100\n", {}, [{"c": -50}], None),
        ("room,a\nk,\n,\n,100\n", {}, [{}, {}], None),
        ("bssid,level\na,-50\nb,-60\n", {}, [{"a": -50, "b": -60}], None),
        ("scan,ap,rss\n1,a,-60\n1,A,-50\n", {}, [{"a": -50}], "kept the strongest"),
    ],
)
def test_levels(read_text, rows, caplog, table, options, heard, remark):
    assert [row["wifi"] for row in rows(read_text(table, **options))] == heard
    assert [remark in message for message in caplog.messages] == [True] * bool(remark)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-21T10:00:00",
        "2024-05-21 12:00:00+02:00",
        "1716285600",
        "1716285600000",
        "20240521100000",
        "21/05/2024 10:00",
        "5/21/2024 10:00 AM",
        "21.05.2024 10:00",
        "2024/05/21 10:00",
        "21 May 2024 10:00",
    ],
)
def test_times(read_text, cell):
    assert read_text(f"time,a\n{cell},-50\n").time_s[0] == 1716285600


def test_spelled_times_keep_their_minutes_and_seconds(read_text):
    scans = read_text("time,a\n5/21/2024 10:07:09,-50\n5/21/2024 12:59 AM,-50\n")
    assert (scans.time_s - 1716285600).tolist() == [429, (59 - 600) * 60]


def test_other_rows_settle_the_order_of_day_and_month(read_text):
    scans = read_text("date,time,a\n03/05/2024,10:00,-50\n21/05/2024,10:00,-50\n")
    assert scans.time_s.tolist() == [1714730400, 1716285600]


def test_positions_in_other_units_and_notations(read_text):
    assert read_text("x (cm),y [ft],a\n150,10,-50\n").xy_m.tolist() == [[1.5, 3.048]]
    assert read_text("x;y;a\n1.234,5;1,234;-50\n").xy_m.tolist() == [[1234.5, 1.234]]
    assert read_text("LONGITUDE,LATITUDE,a\n-7541.25,4864920.75,-50\n").xy_m[0, 1] == 4864920.75


def test_places_that_differ_in_case_are_one(read_text):
    scans = read_text("room,a\nkitchen ,-50\nKitchen,-50\nKitchen,-50\n")
    assert set(scans.room) == {"Kitchen"}


def test_na_is_a_label_unless_the_table_uses_it_for_nothing(read_text):
    assert read_text("room,a,b\nNA,-50,\n").room[0] == "NA"
    assert read_text("room,a,b\nNA,-50,NA\n").room[0] is None


def test_json_as_lines_or_one_document(read_text, rows):
    assert rows(read_text("\n".join(map(json.dumps, [*EXPECTED, {}])))) == EXPECTED
    assert rows(read_text(json.dumps(EXPECTED, indent=2))) == EXPECTED


def test_several_sources_and_standard_input(tmp_path, rows, monkeypatch):
    (tmp_path / "a.csv").write_bytes(LONG.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WIDE.encode())))
    assert rows(read([tmp_path / "a.csv", "-"])) == EXPECTED * 2


def test_a_missing_file_or_a_plain_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nothing\.csv"):
        read(tmp_path / "nothing.csv")
    with pytest.raises(InputError, match="none of the known data sets"):
        read(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_COLUMNS"])
def test_limits(read_text, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match="more than 4"):
        read_text(gzip.compress(WIDE.encode()))


@pytest.mark.parametrize("keys", [["abc"], ["a", "b", "c"]])
def test_too_many_keys_are_refused_with_their_line(read_text, monkeypatch, keys):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    with pytest.raises(InputError, match=f"line {len(keys)}: more than 2 different keys"):
        read_text("\n".join(json.dumps({"wifi": dict.fromkeys(own, -50)}) for own in keys))


def save_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in cells.items():
                sheet.write_row(number, 1, row)
    return path


def test_a_workbook_with_a_cover_a_title_and_date_cells(tmp_path, rows):
    cells = {1: ["Survey"], 3: ["floor", "time", MAC], 5: [3, datetime(2024, 5, 3, 10), -48.5]}
    path = save_workbook(tmp_path / "a.xlsx", About={0: ["Read me"]}, Scans=cells)
    assert rows(read(path)) == [{"floor": "3", "time": 1714730400, "wifi": {MAC: -48.5}}]


def test_several_sheets_of_scans_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", May={0: ["a"], 1: [-50]}, June={0: ["a"], 1: [-60]})
    with pytest.raises(InputError, match="'May', 'June'"):
        read(path)
    assert read(f"{path}:june").rss_dbm.tolist() == [-60]
    assert len(read(path, part="all")) == 2


def test_workbook_faults_name_the_row_as_the_sheet_shows_it(tmp_path):
    with pytest.raises(InputError, match="row 6, column 'a'"):
        read(save_workbook(tmp_path / "a.xlsx", S={2: ["a"], 3: [-50], 5: ["weak"]}))
    with pytest.raises(InputError, match="cells in a sheet"):
        read(save_workbook(tmp_path / "b.xlsx", S={0: ["a"], 1_000_000: [None] * 9000 + [1]}))


def test_a_small_csv_loads_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_bytes(WIDE.encode())
    program = (
        "import sys; from wayfix.formats import read, write_fixes;"
        "from wayfix.core.fixes import Fixes;"
        "write_fixes(Fixes.unknown(len(read('a.csv'))), 'b.csv'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert not {"polars", "pandas", "scipy", "fastexcel", "dateutil"} & set(loaded.split())
