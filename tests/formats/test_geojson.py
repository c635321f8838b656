import gzip
import json

import pytest
from click.testing import CliRunner

import wayfix
from wayfix.cli import main
from wayfix.core.errors import InputError
from wayfix.core.fixes import Fix, Fixes
from wayfix.formats import write_scans
from wayfix.formats.geojson import read_pin, write_geojson
from wayfix.simulate import people

# At the equator a degree is 111,319.5 m eastwards and 110,574.3 m northwards. Here x runs north.
NORTHWARDS = ["0,0,0,30", "110.5743,0,0.001,30"]
POINTS = [
    {"x": 0, "y": 0, "latitude": 0, "longitude": 30},
    {"x": 110.5743, "y": 0, "latitude": 0.001, "longitude": 30},
]


def test_longitude_comes_first_and_an_unknown_fix_has_no_point(tmp_path):
    fixes = Fixes.of([Fix(0, 11.13195, "1", None, 'caf\xe9 "A"', 2.5, True), Fix()])
    write_geojson(fixes, read_pin(NORTHWARDS), tmp_path / "fixes.geojson.gz")
    written = json.loads(gzip.decompress((tmp_path / "fixes.geojson.gz").read_bytes()))
    known, unknown = written["features"]
    assert written["type"] == "FeatureCollection"
    assert known["geometry"] == {"type": "Point", "coordinates": [29.9999, 0]}
    assert list(known["properties"].values()) == [0, 11.132, "1", None, 'caf\xe9 "A"', 2.5, True]
    assert (unknown["geometry"], unknown["properties"]["known"]) == (None, False)


def test_no_fixes_are_an_empty_collection(tmp_path):
    write_geojson(Fixes.unknown(0), read_pin(NORTHWARDS), tmp_path / "none.geojson")
    assert json.loads((tmp_path / "none.geojson").read_text())["features"] == []


def test_a_pin_comes_from_a_servers_site_too(tmp_path):
    path = tmp_path / "site.json"
    for content in ({"name": "home", "pin": POINTS}, POINTS):
        path.write_text(json.dumps(content))
        assert read_pin([str(path)]) == read_pin(NORTHWARDS)
    for text in ('{"pin": null}', '{"error": "No."}', "[1, 2]", "<html>"):
        path.write_text(text)
        with pytest.raises(InputError, match="holds no pin"):
            read_pin([str(path)])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "needs two points"),
        (["site.jsn"], "is no file"),
        (["0,0,0,30", "1,2,3"], "not X,Y,LATITUDE,LONGITUDE"),
        (["0,0,0,30", "0,0,120,30"], "latitude from -89"),
        (["0,0,0,30", "nan,0,0,30"], "x and y in metres"),
        (["0,0,0,30", "0,0,0,30"], "0.0 m apart"),
        (["0,0,0,30", "10,0,1,30"], "Check the scale"),
    ],
)
def test_a_bad_pin_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_pin(given)


def test_the_command(tmp_path, monkeypatch, office, office_model):
    monkeypatch.chdir(tmp_path)
    office_model.save("site.wayfix")
    write_scans(scans := people.traffic(office, 5), "today.csv")
    rooms = wayfix.Scans.from_dicts([{"room": name, "wifi": {name: -40}} for name in "ab"])
    wayfix.fit(rooms).save("rooms.wayfix")

    def run(model, output):
        pins = [word for point in NORTHWARDS for word in ("--pin", point)]
        return CliRunner().invoke(main, ["locate", model, "today.csv", "-o", output, *pins])

    assert run("site.wayfix", "fixes.geojson").exit_code == 0
    features = json.loads((tmp_path / "fixes.geojson").read_text())["features"]
    north_m = [feature["geometry"]["coordinates"][1] * 110_574.3 for feature in features]
    assert north_m == pytest.approx(office_model.locate(scans).x, abs=0.1)
    assert "ends in .geojson" in run("site.wayfix", "fixes.csv").output
    assert "no positions" in run("rooms.wayfix", "rooms.geojson").output
