"""`learn`, `where` and `rooms` as real processes, in a simulated home."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import wayfix
from wayfix.presence.home import Home
from wayfix.simulate import people
from wayfix.simulate.building import Building

HOUSE = Building.office(rooms_per_side=4, n_floors=1, routers_per_floor=8, seed=2)
SPOTS = {"kitchen": (3, 3), "office": (21, 14), "hall": (12, 8.5)}


def scans_in(room, count, seed=0, house=HOUSE):
    xy_m = np.random.default_rng(seed).normal(SPOTS[room], 0.7, (count, 2))
    return people.stays(house, xy_m, *np.zeros((2, count), int), 1, seed)


def lines(*batches):
    return "".join(
        json.dumps({"wifi": s.as_dict(row)}) + "\n" for s in batches for row in range(len(s))
    )


def start(*words):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-m", "wayfix", *map(str, words)], encoding="utf-8", **pipes
    )


def run(*words, stdin="", fails=False):
    process = start(*words)
    output, messages = process.communicate(stdin)
    assert bool(process.returncode) == fails, messages
    assert "Traceback" not in messages
    return output, messages


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("Windows has no setting that moves the data folder")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def home():
    home = Home()
    for room in SPOTS:
        home.learn(room, scans_in(room, 8))
    return home


def test_learn_then_where(tmp_path):
    assert "Nothing learned yet" in run("where", "--from", "-", fails=True)[1]
    for room in ("kitchen", "office"):
        _, messages = run("learn", room, "--from", "-", stdin=lines(scans_in(room, 8)))
        assert messages.startswith(f"Learned {room} from 8 scans.")
        assert len(messages.splitlines()) == 1
    assert Home().path.is_relative_to(tmp_path)
    for room in ("kitchen", "office"):
        assert run("where", "--from", "-", stdin=lines(scans_in(room, 1, seed=5)))[0] == f"{room}\n"
    assert run("where", "--from", "-", stdin='{"wifi": {"other": -40}}')[0] == "unknown\n"


def test_real_output_of_two_scanners(shared):
    files = {
        "Küche": shared / "samples/iw/jc__iw-scan1.out",
        "den": shared / "samples/netsh/wifiscan__netsh_sp.txt",
    }
    for room, file in files.items():
        assert "too few scans" in run("learn", room, "--from", file)[1]
    assert "from 0 scans, leaving out 1" in run("learn", "DEN", "--from", file)[1]
    for room, file in files.items():
        assert (
            run("where", "--from", "-", stdin=run("scan", "--from", file, "--json")[0])[0]
            == f"{room}\n"
        )


def test_a_room_that_looks_like_another_is_named(home):
    _, messages = run("learn", "pantry", "--from", "-", stdin=lines(scans_in("kitchen", 8, seed=3)))
    assert messages.splitlines()[1].startswith("pantry looks like kitchen")


def test_a_scanner_that_prints_nothing_stores_nothing(stand_in):
    stand_in("nmcli", "")
    assert "No networks seen" in run("learn", "hall", fails=True)[1]
    assert not Home().path.exists()


def test_rooms_are_listed_renamed_and_forgotten(home):
    run("rooms", "rename", "OFFICE", "study")
    run("rooms", "forget", "kitchen")
    assert run("rooms")[0] == "hall\t8 scans\nstudy\t8 scans\n"
    assert set(home.model().locate(scans_in("office", 10, seed=4)).room) == {"study"}
    assert "no room 'attic'" in run("rooms", "forget", "attic", fails=True)[1]
    home.rename("hall", "Study")
    assert home.rooms() == {"study": 16}
    home.forget("study")
    assert not home.path.exists()


def test_commands_at_once_lose_no_room(tmp_path):
    for room in SPOTS:
        (tmp_path / room).write_text(lines(scans_in(room, 6)))
    processes = [start("learn", room, "--from", tmp_path / room) for room in SPOTS]
    assert [process.communicate()[1][:7] for process in processes] == ["Learned"] * 3
    assert Home().rooms() == dict.fromkeys(SPOTS, 6)


def test_watching_prints_each_change_once(home):
    walk = [
        scans_in(room, count, 7)
        for room, count in (("kitchen", 4), ("office", 1), ("kitchen", 3), ("hall", 4))
    ]
    walk[2] = scans_in("kitchen", 3, 8)
    output, _ = run(
        "where", "--watch", "--json", "--from", "-", stdin=lines(*walk) + '{"wifi": {}}\n' * 3
    )
    assert [json.loads(line)["room"] for line in output.splitlines()] == ["kitchen", "hall", None]


def test_a_pipe_is_answered_before_it_ends(home):
    process = start("where", "--watch", "--from", "-")
    print(lines(scans_in("office", 1, 3)), end="", file=process.stdin, flush=True)
    assert process.stdout.readline() == "office\n"
    assert process.communicate() == ("", "")


def test_watching_keeps_the_model_fresh(home):
    changed = HOUSE.with_replaced([0], seed=1)
    _, messages = run(
        "where",
        "--watch",
        "--from",
        "-",
        stdin=lines(*(scans_in(r, 40, 9, changed) for r in SPOTS)),
    )
    assert "Updated the model" in messages
    assert set(changed.routers[0].ap_ids) <= set(home.model().ap_ids)
    assert not set(HOUSE.routers[0].ap_ids) & set(home.model().ap_ids)


def test_ctrl_c_ends_a_live_watch_quietly(home, stand_in):
    entries = [{"bssid": ap, "rssi": dbm} for ap, dbm in scans_in("hall", 1, 4).as_dict(0).items()]
    stand_in("termux-wifi-scaninfo", f"echo '{json.dumps(entries)}'")
    process = start("where", "--watch")
    assert process.stdout.readline() == "hall\n"
    os.kill(process.pid, signal.SIGINT)
    assert process.communicate() == ("", "")
    assert process.returncode == 0


def test_ctrl_c_while_saving_leaves_the_old_file(home, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        home.learn("attic", scans_in("hall", 3, 6))
    assert set(wayfix.load(home.path).survey.room) == set(SPOTS)
    assert not list(home.path.parent.glob("*.tmp"))


def test_scan_reads_its_own_lines_and_only_the_start_of_a_huge_file(tmp_path):
    given = lines(scans_in("hall", 2))
    printed, _ = run("scan", "--from", "-", "--json", stdin=given)
    assert list(map(json.loads, printed.splitlines())) == list(map(json.loads, given.splitlines()))
    with (huge := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(3 << 30)
    assert "8 MiB at most" in run("scan", "--from", huge, fails=True)[1]
