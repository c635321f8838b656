import json

import numpy as np
import pytest

import wayfix

A, B = "02:00:00:00:00:01", "02:00:00:00:00:02"


def test_the_find3_export_is_a_working_survey(shared):
    path = shared / "samples/find3/find3__testdb.learn.1439597065993.jsons"
    records, scans = [json.loads(line) for line in path.read_text().splitlines()], wayfix.read(path)
    assert [scans.as_dict(row) for row in range(len(scans))] == [r["s"]["wifi"] for r in records]
    assert scans.room.tolist() == [record["l"] for record in records]
    assert scans.time_s == pytest.approx([record["t"] / 1000 for record in records], abs=1e-3)
    earlier = np.array(
        [
            t < np.median(scans.time_s[scans.room == r])
            for t, r in zip(scans.time_s, scans.room, strict=True)
        ]
    )
    assert wayfix.evaluate(wayfix.fit(scans[earlier]), scans[~earlier]).overall.room_rate > 0.8


def test_find3_records_with_other_sensors_and_odd_times(tmp_path):
    records = [
        {"f": "home", "d": "esp", "l": "hall", "t": 1_700_000_000, "s": {"wifi": {A.upper(): -48}}},
        {
            "f": "home",
            "d": "esp",
            "t": 12,
            "s": {"wifi": {B: -60}, "bluetooth": {A: -70}},
            "gps": {},
        },
    ]
    (tmp_path / "home.jsons").write_text("\n".join(map(json.dumps, records)))
    scans = wayfix.read(tmp_path / "home.jsons")
    assert [scans.as_dict(0), scans.as_dict(1)] == [{A: -48}, {B: -60}]
    assert scans.room.tolist() == ["hall", None]
    assert scans.time_s == pytest.approx([1_700_000_000, np.nan], nan_ok=True)


def test_the_find3_csv(tmp_path):
    (tmp_path / "home.csv").write_text(
        f"location,wifi-{A},bluetooth-{A},wifi-{B}\nhall,-48,-70,\nden,,-75,-60\n"
    )
    scans = wayfix.read(tmp_path / "home.csv")
    assert [scans.as_dict(0), scans.as_dict(1)] == [{A: -48}, {B: -60}]
    assert scans.room.tolist() == ["hall", "den"]


def test_a_competition_trace_under_any_name(tmp_path):
    (tmp_path / "walk.log").write_text(
        "#\tSiteID:a\tFloorName:B1\n"
        "1574000010000\tTYPE_WAYPOINT\t20\t10\n"
        f"1574000002500\tTYPE_WIFI\t\t{A}\t-61\t2437\t1574000001200\n"
        f"1574000002500\tTYPE_WIFI\tOld\t{B}\t-40\t2437\t1573999950000\n"
        "1574000000000\tTYPE_WAYPOINT\t0\t10\n"
    )
    scans = wayfix.read(tmp_path / "walk.log")
    assert (scans.as_dict(0), scans.xy_m.tolist(), scans.floor[0]) == ({A: -61}, [[5, 10]], "B1")
