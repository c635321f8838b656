"""What the server has acknowledged is kept, whatever happens next."""

import re
import resource
from contextlib import suppress

import psutil
from support.needs import program
from support.talking import SITE, Surveyor, datagram, repeating, stored_visits, survey_scan
from support.waiting import until


def assert_kept(server, surveyor):
    stored = stored_visits(server.admin)
    assert surveyor.acknowledged - set(stored) == set()
    assert len(stored) == len(set(stored))


def test_kill_under_load_loses_no_acknowledged_scan(serve, database_url):
    server = serve(database=database_url)
    surveyor = Surveyor(server)
    for number in range(20 if database_url.startswith("sqlite") else 3):
        with repeating(*[surveyor.post, surveyor.send] * 2):
            until(surveyor.progress(5 + number))
            server.kill()
        server.start()
    assert_kept(server, surveyor)
    assert surveyor.refusals == []


def test_sqlite_syncs_a_survey_scan_before_it_is_acknowledged(serve, tmp_path):
    """A kill spares what the system has cached and a power cut does not, so watch the calls."""
    trace = tmp_path / "trace"
    calls = "trace=pwrite64,fsync,fdatasync,write,writev,sendto,sendmsg"
    strace = (program("strace"), "-f", "--seccomp-bpf", "-y", "-s8192", "-e", calls, "-o", trace)
    server = serve(prefix=strace)
    token = server.token("default", "surveyor")
    post = server.client(token).post
    for way, send in {
        "over-http": lambda scan: post(f"{SITE}/survey", json=[scan]).json(),
        "over-udp": lambda scan: datagram(server, token, scan),
    }.items():
        assert send(survey_scan() | {"visit": way})["stored"]
        answer = rf'(?s)pwrite64\(\d+<[^>]*-wal>[^\n]*{way}(.*?)<socket:[^\n]*\\"stored\\"'
        between = until(lambda answer=answer: re.search(answer, trace.read_text()))[1]
        assert re.search(r"sync\(\d+<[^>]*-wal>", between)


def test_a_restart_or_a_crash_of_postgresql_is_ridden_out(serve, postgres, office_file, heard):
    database = postgres.new_database()
    # With these, a commit that the server did not ask to be synced dies in the crash.
    postgres.configure(synchronous_commit="off", wal_writer_delay="10s")
    server = serve(office_file, database=database)
    surveyor = Surveyor(server)
    try:
        with repeating(surveyor.post, surveyor.send):
            for mode in ("fast", "immediate"):
                until(surveyor.progress())
                postgres.stop(mode)
                postgres.start()
            until(surveyor.progress())
        assert {status for status, _ in surveyor.refusals} <= {503}

        postgres.stop()
        refused = server.admin.post(f"{SITE}/survey", json=[survey_scan()])
        assert (refused.status_code, "database" in refused.text) == (503, True)
        assert server.client().get("/healthz").status_code == 503
    finally:
        postgres.start()
        postgres.configure(synchronous_commit="on", wal_writer_delay="200ms")
    until(lambda: server.client().get("/healthz").is_success)
    assert server.admin.post(f"{SITE}/locate", json={"device": "a", "wifi": heard[0]}).json()[
        "known"
    ]
    assert_kept(server, surveyor)
    assert postgres.password not in server.log() + server.output()


def test_a_full_disk_gives_a_clear_503_until_there_is_room(serve, office_file, heard):
    server = serve(office_file)
    surveyor = Surveyor(server)
    surveyor.post()

    def limit_files(size_bytes):
        for process in server.processes():
            with suppress(psutil.NoSuchProcess):  # A build has just ended.
                process.rlimit(resource.RLIMIT_FSIZE, (size_bytes, resource.RLIM_INFINITY))

    def locate():
        return server.admin.post(f"{SITE}/locate", json={"device": "a", "wifi": heard[0]})

    limit_files(0)  # The log cannot be written either.
    for refused in (server.admin.post(f"{SITE}/survey", json=[survey_scan()]), locate()):
        assert refused.status_code == 503
        assert "disk is full" in refused.json()["error"]
    assert datagram(server, server.admin_token, survey_scan())["status"] == 503
    assert set(stored_visits(server.admin)) == surveyor.acknowledged

    limit_files(resource.RLIM_INFINITY)
    with repeating(surveyor.post, surveyor.send):
        until(surveyor.progress())
    assert locate().json()["known"]
    assert surveyor.refusals == []
    assert_kept(server, surveyor)
