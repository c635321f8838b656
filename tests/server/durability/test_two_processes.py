"""Two servers on one database, and two workers of one server, act as one."""

import itertools
import time

import pytest
import sqlalchemy
from support.talking import SITE, Stream, datagram, repeating, survey_scan
from support.waiting import until

import wayfix
from wayfix.server.storage.database import Database
from wayfix.server.storage.tables import sites


def start_two(serve, *arguments, database):
    """At the same moment, so that both find the database empty."""
    servers = [serve(*arguments, database=database, wait=False) for _ in range(2)]
    first, second = (server.ready() for server in servers)
    second.admin_token = first.admin_token
    assert [first.signin_url, second.signin_url].count(None) == 1
    return first, second


def walk(senders, model, heard, device):
    """Take turns with one device's scans, and check each fix against the library's."""
    track, start_s = None, round(time.time()) - 1000
    for number, (wifi, send) in enumerate(zip(heard, itertools.cycle(senders))):
        track = model.track(track, wifi, start_s + 3 * number)
        fix = send({"device": device, "wifi": wifi, "time": start_s + 3 * number})
        expected = track.fix._asdict()
        assert {name: fix[name] for name in expected} == pytest.approx(expected, abs=0.011)


def locator(client):
    return lambda scan: client.post(f"{SITE}/locate", json=scan).raise_for_status().json()


def assert_streams_are_whole(streams, senders, admin, heard):
    until(lambda: all(stream.events for stream in streams))
    n_before = admin.get(f"{SITE}/live").json()["sequence"]
    numbers, sent = itertools.count(), []

    def sending(send):
        def step():
            number = next(numbers)
            send({"device": f"tag {number}", "wifi": heard[number % len(heard)]})
            sent.append(f"tag {number}")

        return step

    with repeating(*map(sending, senders * 2)):
        until(lambda: len(sent) > 200)
    until(lambda: all(len(stream.fixes) >= len(sent) for stream in streams))
    stored_order = admin.get(f"{SITE}/live", params={"after": n_before}).json()["fixes"]
    assert sorted(seen["device"] for seen in stored_order) == sorted(sent)
    assert all(stream.fixes == stored_order for stream in streams)


def test_tracks_streams_and_tokens_are_shared(serve, database_url, office_file, heard):
    first, second = both = start_two(serve, office_file, database=database_url)
    assert len(first.admin.get(f"{SITE}/models").json()) == 1
    token = first.token("default", "admin")
    senders = [locator(server.client(token)) for server in both]
    senders += [lambda scan, server=server: datagram(server, token, scan) for server in both]
    walk(senders, wayfix.load(office_file), heard, "walker")

    streams = [Stream(server.client(token)) for server in both]
    assert_streams_are_whole(streams, senders, second.admin, heard)

    [entry] = first.admin.get(f"{SITE}/tokens").json()
    first.admin.delete(f"{SITE}/tokens/{entry['id']}").raise_for_status()
    clients = [server.client(token) for server in both]
    until(lambda: all(client.get(SITE).status_code == 401 for client in clients))
    until(lambda: all(stream.is_over for stream in streams))
    assert datagram(second, token, {"wifi": heard[0]}, timeout_s=0.3) is None


def test_two_workers_act_as_one(serve, office_file, heard):
    server = serve(office_file, "--workers", 2)
    until(lambda: server.log().count('"ready"') == 2)
    workers, token = server.processes("spawn_main"), server.token("default", "admin")

    def connected(other):
        """A client whose connection is held by the worker that is not `other`."""
        other.suspend()
        (client := server.client()).get("/v1/me")
        other.resume()
        client.headers["Authorization"] = f"Bearer {token}"
        return client

    senders = [locator(connected(other)) for other in workers]
    senders.append(lambda scan: datagram(server, token, scan))
    walk(senders, wayfix.load(office_file), heard, "walker")
    streams = [Stream(connected(other)) for other in workers]
    assert_streams_are_whole(streams, senders, server.admin, heard)
    n_stored = server.admin.get(f"{SITE}/live").json()["sequence"]
    assert f'known="true",site="default"}} {n_stored}.0' in server.admin.get("/metrics").text

    workers[0].kill()
    until(lambda: server.log().count('"ready"') == 3)
    server.process.kill()
    until(lambda: not server.processes())


@pytest.fixture(scope="module")
def one_room_models(heard):
    """Model files that can be told apart by their answers."""
    return {
        room: wayfix.fit(wayfix.Scans.from_dicts([{"wifi": heard[0], "room": room}])).to_bytes()
        for room in ("first", "second", "third")
    }


def test_no_request_fails_while_models_are_swapped(serve, database_url, one_room_models, heard):
    both = start_two(serve, database=database_url)
    token, latest, numbers = both[0].token("default", "device"), {}, itertools.count()

    def promote(server, room):
        server.admin.post(f"{SITE}/models", content=one_room_models[room]).raise_for_status()

    def asking(server):
        locate = locator(server.client(token))

        def step():
            latest[server] = locate({"device": f"tag {next(numbers)}", "wifi": heard[0]})["room"]
            assert latest[server] in one_room_models

        return step

    promote(both[0], "first")
    with repeating(*map(asking, both)):
        for server, room in zip(both, ("second", "third"), strict=True):
            promote(server, room)
            until(lambda room=room: list(latest.values()) == [room, room])
        both[0].admin.post(f"{SITE}/rollback", json={"version": 1}).raise_for_status()
        until(lambda: list(latest.values()) == ["first", "first"])
    assert [v["active"] for v in both[1].admin.get(f"{SITE}/models").json()] == [False, False, True]


def test_one_build_at_a_time_and_another_process_takes_over(serve, database_url):
    both = start_two(serve, database=database_url)
    both[0].token("default", "viewer")
    database = Database(database_url)

    def survey(server):
        scans = [survey_scan() for _ in range(6)]
        server.admin.post(f"{SITE}/survey", json=scans).raise_for_status()

    def builds():
        found = [(server, build) for server in both for build in server.builds()]
        assert len(found) <= 1
        return found

    def lease_end_s():
        return database.read(lambda c: c.scalar(sqlalchemy.select(sites.c.lease_until_s)))

    survey(both[0])
    [(holder, build)] = until(builds)
    build.suspend()  # As if it took a long time.
    [other], first_end_s = set(both) - {holder}, lease_end_s()
    survey(other)
    until(lambda: builds() and lease_end_s() > first_end_s)
    assert other.admin.get(SITE).json()["model_version"] is None

    holder.kill()
    if database.is_sqlite:  # Waiting out a lease once, on PostgreSQL, is enough.
        database.write(lambda c: c.execute(sites.update().values(lease_until_s=time.time() + 1)))
    until(lambda: not other.admin.get(SITE).json()["learning"])
    assert [version["active"] for version in other.admin.get(f"{SITE}/models").json()] == [True]
    assert locator(other.admin)({"wifi": {"hall-ap": -40, "attic-ap": -82}})["room"] == "hall"
    database.close()
