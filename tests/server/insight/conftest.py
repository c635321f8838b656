from types import SimpleNamespace

import pytest

import wayfix


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module()


@pytest.fixture
def site(server, request):
    """A new site, with clients for it that hold its path as their base."""
    name = request.node.originalname[-60:]

    def client(role, device=None):
        made = server.client(server.token(name, role, device))
        made.base_url = f"{server.url}/v1/sites/{name}/"
        return made

    return SimpleNamespace(
        name=name, client=client, admin=client("admin"), surveyor=client("surveyor")
    )


@pytest.fixture(scope="session")
def office_model_file(office_survey):
    return wayfix.fit(office_survey, method="powed-knn").to_bytes()
