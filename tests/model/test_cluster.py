"""Against a real Dask scheduler and workers."""

import socket
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest
from click.testing import CliRunner
from support.cluster import running_cluster
from support.waiting import until

import wayfix
from wayfix import InputError
from wayfix.cli import main
from wayfix.core import remote
from wayfix.core.errors import notes
from wayfix.core.parallel import spread
from wayfix.formats import write_scans
from wayfix.simulate.campus import Campus
from wayfix.studies import pca_sweeps, trials

SMALL = {"n_buildings": 2, "n_floors": 1, "size_m": (16, 8), "routers_per_floor": 6, "gap_m": 25}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def observer(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


def n_jobs_done(observer):
    return sum(observer.run(lambda dask_worker: dask_worker.state.executed_count).values())


def wayfix_command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, (result.exception, result.stderr)
    return result


@pytest.fixture(scope="module")
def home_model():
    return wayfix.fit(Campus(**SMALL).survey(80))


def test_fit_and_adapt_write_the_same_files_as_at_home(cluster, observer, home_model, tmp_path):
    later = Campus(**SMALL, renewed_share=0.1).traffic(200, 2)
    later = later[later.building == "B2"].without_places()
    survey, scans, model = tmp_path / "survey.csv", tmp_path / "later.csv", tmp_path / "site"
    write_scans(Campus(**SMALL).survey(80), survey)
    write_scans(later, scans)
    counts = [n_jobs_done(observer)]
    wayfix_command("fit", survey, "-o", model, "--cluster", cluster.address)
    counts.append(n_jobs_done(observer))
    assert model.read_bytes() == home_model.to_bytes()
    wayfix_command("adapt", model, scans, "-o", model, "--cluster", cluster.address)
    assert model.read_bytes() == home_model.adapt(later).to_bytes()
    assert wayfix.load(model).changes.parts_refitted == 1
    assert counts[0] < counts[1] < n_jobs_done(observer)


def test_a_study_finds_the_same_as_at_home(cluster, observer, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "DEFAULT_METHOD", "knn")
    monkeypatch.setattr(pca_sweeps, "TREE_COUNTS", (1, 8))
    monkeypatch.setattr(pca_sweeps, "COMPONENTS", (2,))
    monkeypatch.setattr(pca_sweeps, "K_VALUES", (1, 3))
    monkeypatch.setattr(pca_sweeps, "KERNELS", ("linear",))
    write_scans(Campus(**SMALL | {"n_buildings": 1}).survey(160), tmp_path / "site.csv")
    n_before, found = n_jobs_done(observer), []
    for options in ([], ["--cluster", cluster.address]):
        tables = wayfix_command("study", "pca", tmp_path / "site.csv", *options).stdout.split(
            "\n\n"
        )
        found.append([table for table in tables if not table.startswith("Processor time")])
    assert n_jobs_done(observer) - n_before > 20
    assert len(found[0]) > 5
    assert found[0] == found[1]


def test_a_workers_notes_and_refusals_reach_the_user(cluster, caplog):
    survey = Campus(**SMALL).survey(40)
    with wayfix.cluster(cluster.address):
        spread(lambda name, _: notes.warning(f"{name} is odd."), ["This"])
        with pytest.raises(InputError, match="Ignore fewer"):
            wayfix.fit(survey, ignore=survey.ap_ids)
    assert "This is odd." in caplog.messages


def test_another_version_on_the_workers_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(remote, "version", lambda name: "0.0.1")
    with wayfix.cluster(cluster.address), pytest.raises(InputError, match=r"install 0\.0\.1"):
        wayfix.fit(Campus(**SMALL).survey(40))


def test_the_job_of_a_killed_worker_is_done_again(cluster, observer, home_model):
    survey, fractions = Campus(**SMALL).survey(80), []

    def fit():
        with wayfix.cluster(cluster.address):
            return wayfix.fit(survey, progress=fractions.append)

    def busy_workers():
        def look(dask_worker):
            import os

            return any(t.prefix == "run" for t in dask_worker.state.executing) and os.getpid()

        return set(observer.run(look).values())

    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fit)
        victim = until(lambda: next((w for w in cluster.workers if w.pid in busy_workers()), None))
        victim.kill()
        assert fitting.result(120).to_bytes() == home_model.to_bytes()
    assert sum(fractions) == pytest.approx(1)
    cluster.add_worker()


def test_a_scheduler_that_dies_is_reported(tmp_path, monkeypatch, caplog):
    def fit():
        with wayfix.cluster(cluster.address):
            wayfix.fit(Campus(**SMALL).survey(40))

    with ThreadPoolExecutor(1) as pool, running_cluster(tmp_path, n_workers=0) as cluster:
        fitting = pool.submit(fit)
        until(lambda: "Waiting for a worker" in caplog.text)
        cluster.scheduler.kill()
        with pytest.raises(InputError, match="stopped answering"):
            fitting.result(120)


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "smoke://127.0.0.1:{}"])
def test_a_scheduler_that_does_not_answer_is_a_short_error(form, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "ANSWER_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = form.format(mute.getsockname()[1])
        arguments = ["fit", "survey.csv", "-o", str(tmp_path / "site"), "--cluster", address]
        result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: No Dask scheduler answers at {address!r}.")
