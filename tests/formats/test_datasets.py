import zipfile

import numpy as np
import pytest

from wayfix.core.errors import InputError
from wayfix.formats import read
from wayfix.formats.datasets import NAMES, open_dataset, walks


def unpack(shared, name, folder, prefix=""):
    with zipfile.ZipFile(shared / "data" / f"{name}.zip") as archive:
        archive.extractall(folder, [n for n in archive.namelist() if n.startswith(prefix)])
    return folder


@pytest.mark.parametrize(
    ("part", "n_scans", "n_aps", "n_floors", "n_devices"),
    [
        ("ujiindoorloc.zip:training", 19_937, 520, 5, 16),
        ("ujiindoorloc.zip:validation", 1111, 520, 5, 11),
        ("tampere.zip:train", 697, 992, 5, 17),
        ("tuji1.zip:testing", 2147, 310, 1, 5),
        ("uji-library.zip:1/trn", 8640, 620, 2, 1),
        ("uji-library.zip:25/tst0[5-6],25/tst05", 1152, 620, 2, 2),
        ("uminho.zip:2019-06-11", 980, 168, 0, 1),
    ],
)
def test_parts_have_their_published_sizes(shared, part, n_scans, n_aps, n_floors, n_devices):
    scans = read(shared / "data" / part)
    assert (len(scans), len(scans.ap_ids)) == (n_scans, n_aps)
    assert (len({*scans.floor} - {None}), len({*scans.device} - {None})) == (n_floors, n_devices)
    assert scans.has_position.all()
    assert not any(scans.visit)
    assert part.startswith("tuji1") or (scans.time_s > 1.3e9).all()


@pytest.mark.parametrize("name", NAMES)
def test_each_is_recognised_and_credited(shared, name):
    dataset = open_dataset(shared / "data" / f"{name}.zip")
    assert dataset.name == name
    assert dataset.credit.endswith(("CC BY 4.0", "MIT"))


@pytest.mark.parametrize(
    ("source", "offer"),
    [
        ("tampere.zip", "'train', 'test'"),
        ("uminho.zip:2018", "'2019-02-19'"),
        ("uji-library.zip", "'25'"),
    ],
)
def test_a_missing_or_wrong_part_is_refused_with_the_choice(shared, source, offer):
    with pytest.raises(InputError, match=offer):
        read(shared / "data" / source)


@pytest.mark.parametrize(
    ("name", "part", "prefix", "inside"),
    [
        ("ujiindoorloc", "test", "UJIndoorLoc/val", "UJIndoorLoc/validationData.csv"),
        ("tampere", "train", "Training", "Training_rss_21Aug17.csv"),
        ("tuji1", "test", "", "DATASET/RSS_testing.csv"),
        ("uji-library", "25/trn02", "db/25/trn", "db/25/trn02rss.csv"),
        ("uji-library", "25/trn", "db/25/trn", "db/25:train"),
        ("uminho", "2019-02-19", "data/site_surveys/2019-02", "data/site_surveys/2019-02-19"),
        ("uminho", "2019-02-19", "data/site_surveys/2019-02", ""),
    ],
)
def test_unpacked_reads_as_zipped(shared, tmp_path, name, part, prefix, inside):
    zipped = read(shared / "data" / f"{name}.zip", part=part)
    unpacked = read(unpack(shared, name, tmp_path, prefix) / inside)
    assert unpacked.to_polars(long=True).equals(zipped.to_polars(long=True))


def test_ujiindoorloc_keeps_its_metres_and_has_no_room_zero(shared, caplog):
    scans = read(shared / "data/ujiindoorloc.zip:test")
    assert scans.xy_m[:, 1].min() > 4.86e6
    assert not any(scans.room)
    assert not caplog.messages


def test_mall_floors_pool_with_walks_in_name_order(shared):
    scans = read(shared / "data/mall-walks.zip")
    assert set(scans.floor) == {"F3", "F4", "F5"}
    assert list(scans.device) == sorted(scans.device)
    assert len(set(scans.device)) == 106


def test_a_walk_is_sorted_interpolated_and_freed_of_stale_readings(tmp_path, rows):
    stale_ms = 100_000 - int(walks.MAX_READING_AGE_S * 1000) - 1
    path = tmp_path / f"{'a' * 24}.txt"
    path.write_text(
        "#\tSiteID:s\tFloorName:B1\n103000\tTYPE_WAYPOINT\t4\t8\n"
        "104000\tTYPE_WIFI\tLab\tap1\t-70\t2437\t104000\n99000\tTYPE_WAYPOINT\t0\t0\n"
        "100000\tTYPE_WIFI\t\tap1\t-61\t2437\t99900\n"
        f"100000\tTYPE_WIFI\tLab\tap2\t-50\t2437\t{stale_ms}\n"
    )
    common = {"floor": "B1", "device": path.stem}
    assert rows(read(path)) == [
        common | {"x": 1, "y": 2, "time": 100, "wifi": {"ap1": -61}},
        common | {"time": 104, "wifi": {"ap1": -70}},
    ]


def test_sibling_files_must_line_up(tmp_path):
    (tmp_path / "trn01rss.csv").write_text("-50,100\n-60,-70\n")
    (tmp_path / "trn01crd.csv").write_text("1,2,3\n")
    with pytest.raises(InputError, match="1 rows for 2 scans"):
        read(tmp_path)


def test_a_table_that_only_shares_a_name_is_a_table(tmp_path):
    (tmp_path / "trainingData.csv").write_text("room,a\nhall,-50\n")
    assert open_dataset(tmp_path / "trainingData.csv") is None
    assert np.array_equal(read(tmp_path / "trainingData.csv").rss_dbm, [-50])
