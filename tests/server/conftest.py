from itertools import count

import pytest

from wayfix.simulate import people

_numbers = count()


@pytest.fixture(scope="session")
def office_file(office_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "office.wayfix"
    office_model.save(path)
    return path


@pytest.fixture(scope="session")
def office_scans(office):
    """Simulated traffic, three scans to a stay, with the truth."""
    return people.traffic(office, n_stays=60)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def each_server(request, serve_module):
    """One server per module on each kind of database."""
    is_sqlite = request.param == "sqlite"
    return serve_module(
        database=None if is_sqlite else request.getfixturevalue("postgres").new_database()
    )


@pytest.fixture
def new_site():
    """`new_site(server, model_file=None)`: an admin's client, based at a site of its own."""

    def create(server, model_file=None):
        name = f"site-{next(_numbers)}"
        client = server.client(server.token(name, "admin"))
        client.name, client.url = name, f"{server.url}/v1/sites/{name}"
        client.base_url = client.url
        if model_file:
            client.post("models", content=model_file.read_bytes()).raise_for_status()
        return client

    return create
