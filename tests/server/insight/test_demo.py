import os
import subprocess
from contextlib import suppress

import httpx
import psutil
import pytest
from support.serving import WAYFIX
from support.waiting import until


@pytest.fixture
def demo(tmp_path):
    """The process, whose temporary files go to `tmp_path`."""
    command = [*WAYFIX, "demo", "--serve", "--port", "0", "--no-browser"]
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield process
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_people_are_located_and_new_routers_raise_the_error(demo, tmp_path):
    def errors():
        return [point["error"] for point in client.get("/v1/demo").json()["errors"]]

    url, link = (demo.stdout.readline().split()[-1] for _ in range(2))
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        assert client.get("/v1/demo").status_code == 401
        token = client.post("/v1/signin", json={"code": link.partition("=")[2]}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        assert client.get("/v1/me").json()["demo"]
        site = f"/v1/sites/{client.get('/v1/demo').json()['site']}"
        assert all(
            floor["plan"] and floor["zones"] for floor in client.get(f"{site}/floors").json()
        )

        before = until(errors)
        devices = client.get(f"{site}/devices").json()
        assert len(devices) == 30
        assert all(device["room"] for device in devices)
        assert before[-1] < 2.5

        viewer = client.post(f"{site}/tokens", json={"role": "viewer"}).json()["token"]
        refused = client.post("/v1/demo/replace", headers={"Authorization": f"Bearer {viewer}"})
        assert refused.status_code == 403
        status = client.post("/v1/demo/replace").json()
        assert (status["replaced"], status["routers"]) == (8, 24)
        until(lambda: errors()[-1] > 2 * before[-1])

    assert list(tmp_path.glob("wayfix-demo-*"))
    demo.terminate()
    assert demo.wait(60) == 0
    assert not list(tmp_path.glob("wayfix-demo-*"))


def test_an_ordinary_server_has_no_demo(server):
    assert server.admin.get("/v1/demo").status_code == 404
