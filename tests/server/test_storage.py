import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from wayfix import InputError
from wayfix.server.maintenance import traffic
from wayfix.server.storage.database import insert_rows
from wayfix.server.storage.migrations import opened, schema_version
from wayfix.server.storage.sites import add_site, find_site, update_site
from wayfix.server.storage.tables import SCHEMA_VERSION, history, metadata


@pytest.fixture
def database(database_url):
    with closing(opened(database_url)) as database:
        yield database


def test_the_migrations_lead_to_todays_tables(database):
    assert database.read(schema_version) == SCHEMA_VERSION
    assert database.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata)) == []


def test_a_newer_database_is_refused_untouched(database, database_url):
    database.write(lambda c: c.exec_driver_sql("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(InputError, match="newer wayfix"):
        opened(database_url)
    assert database.read(schema_version) == "999"


def test_what_is_no_database_gets_a_plain_message(tmp_path):
    (tmp_path / "notes").write_text("Not a database, but long enough to have been one." * 9)
    for url, words in (
        (f"sqlite:///{tmp_path}/notes", "not a database"),
        ("mysql://x", "postgresql:"),
    ):
        with pytest.raises(InputError, match=words):
            opened(url)


def test_a_large_window_is_sampled_in_runs_of_each_device(database):
    def fill(connection):
        add_site(connection, "a")
        site_id, now_s = find_site(connection, "a").id, time.time()
        rows = [
            (site_id, n, f"d{n % 50}", float(n // 50), now_s, n, False, "{}", '{"a":-50}')
            for n in range(1, 5001)
        ]
        insert_rows(connection, history, rows)
        update_site(connection, site_id, sequence=5000)
        return traffic.sample(connection, find_site(connection, "a"), 1000, max_scans=300)

    scans = database.write(fill)
    assert 200 < len(scans) <= 300
    assert (scans.time_s.min(), scans.time_s.max()) == (20, 100)
    lessons, held_out = traffic.split(scans)
    assert 0 < len(held_out) < len(lessons) == len(scans) - len(held_out)
    own = scans.time_s[scans.device == scans.device[0]]
    assert list(own[:10]) == list(range(20, 30))
