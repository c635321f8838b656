"""Stopping a busy server, and backing one up."""

import json

import httpx
import pytest
from support.talking import SITE, Stream, Surveyor, repeating, stored_visits
from support.waiting import until


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_ends_streams_and_builds_and_loses_nothing(serve, workers):
    server = serve("--workers", workers)
    until(lambda: server.log().count('"ready"') == workers)
    surveyor, stream = Surveyor(server), Stream(server.client(server.admin_token))
    until(lambda: stream.events)
    with repeating(surveyor.post, surveyor.send):
        until(server.builds)[0].suspend()
        until(surveyor.progress())
        assert server.stop() == 0
    until(lambda: not server.processes())
    until(lambda: stream.is_over or stream.error)
    assert stream.error is None
    assert {json.loads(line)["level"] for line in server.log().splitlines()} == {"info"}

    server.start()
    assert surveyor.acknowledged <= set(stored_visits(server.admin))
    until(lambda: server.admin.get(SITE).json()["model_version"])


def test_sigterm_ends_the_server_though_postgresql_hangs(serve, postgres):
    server = serve(database=postgres.new_database())
    surveyor = Surveyor(server)
    surveyor.post()
    with postgres.frozen():
        with pytest.raises(httpx.TimeoutException):
            server.client().get("/healthz", timeout=1)
        assert server.stop() == 1
        until(lambda: not server.processes())
    server.start()
    assert set(stored_visits(server.admin)) == surveyor.acknowledged != set()


def test_a_backup_taken_under_load_serves_again(
    serve, database_url, postgres, office_file, heard, tmp_path
):
    server = serve(office_file, database=database_url)
    surveyor, token = Surveyor(server), server.token("default", "device", "phone")
    server.admin.patch(SITE, json={"paused": True, "history_days": 3}).raise_for_status()
    fix = server.client(token).post(f"{SITE}/locate", json={"wifi": heard[0]}).json()
    with repeating(surveyor.post, surveyor.send):
        until(surveyor.progress())
        before = surveyor.acknowledged
        server.run("backup", "-o", tmp_path / "backup.db")
        until(surveyor.progress())
    assert surveyor.refusals == []
    assert (tmp_path / "backup.db").stat().st_mode & 0o077 == 0
    server.kill()

    empty = f"sqlite:///{tmp_path}/new.db" if "sqlite:" in database_url else postgres.new_database()
    restored = serve(database=empty, start=False)
    restored.run("restore", tmp_path / "backup.db")
    admin = restored.start().client(server.admin_token)
    assert restored.signin_url is None
    stored = set(stored_visits(admin))
    assert before <= stored
    assert len(stored.intersection(surveyor.over_http)) % 3 == 0  # No request is there in part.
    assert admin.get(SITE).json()["history_days"] == 3
    assert admin.get(f"{SITE}/devices/phone").json()["x"] == fix["x"]
    assert restored.client(token).post(f"{SITE}/locate", json={"wifi": heard[0]}).json() == fix
    assert admin.post(f"{SITE}/survey", json=[{"wifi": heard[0], "room": "new"}]).json()["stored"]
