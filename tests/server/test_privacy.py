"""Tokens, roles, limits, and what is never stored or logged."""

import json
import re
import subprocess

import httpx
import pytest
from support.needs import program
from support.waiting import until

import wayfix

SCAN = {"wifi": {"a": -50}}
CALLS = {
    "locate": ("POST", "locate", SCAN, {"device", "surveyor"}),
    "survey": ("POST", "survey", [], {"surveyor"}),
    "export": ("GET", "survey", None, {"surveyor", "viewer"}),
    "floors": ("GET", "floors", None, {"surveyor", "viewer"}),
    "devices": ("GET", "devices", None, {"viewer"}),
    "history": ("GET", "history?device=a", None, {"viewer"}),
    "live": ("GET", "live", None, {"viewer"}),
    "tokens": ("GET", "tokens", None, set()),
    "issue": ("POST", "tokens", {"role": "admin"}, set()),
    "erase": ("DELETE", "devices/a", None, set()),
    "rollback": ("POST", "rollback", None, set()),
}


@pytest.fixture(scope="module")
def server(serve_module):
    return serve_module("--device-rate", 1, "--max-devices", 4)


@pytest.mark.parametrize("role", ["device", "surveyor", "viewer"])
def test_each_role_may_do_its_part_and_no_more(server, role):
    client = server.client(server.token("roles", role))
    for name, (method, path, body, roles) in CALLS.items():
        status = client.request(method, f"/v1/sites/roles/{path}", json=body).status_code
        assert status == (200 if role in roles else 403), name


def test_every_route_with_data_needs_a_token_for_its_site(server):
    outsider, n_checked = server.client(server.token("elsewhere", "admin")), 0
    server.token("roles", "viewer")
    for path, methods in server.client().get("/openapi.json").json()["paths"].items():
        url = re.sub(r"\{\w+\}", "1", path.replace("{site}", "roles"))
        for method in methods if path not in ("/healthz", "/v1/signin") else ():
            for stranger in (server.client(), server.client("wf_" + "0" * 40)):
                assert stranger.request(method, url, content=b"{").status_code == 401, path
            if "{site}" in path or path == "/metrics":
                assert outsider.request(method, url, json={}).status_code == 403, path
                n_checked += 1
    assert n_checked > 25
    assert [site["name"] for site in outsider.get("/v1/sites").json()] == ["elsewhere"]
    assert outsider.post("/v1/sites", json={"name": "mine"}).status_code == 403


def test_a_devices_own_token_reaches_no_other_device(server, new_site):
    site = new_site(server)
    site.post("locate", json=SCAN | {"device": "other"})
    site.post("survey", json=[SCAN | {"device": "other", "room": "secret"}])
    own = server.client(server.token(site.name, "surveyor", "Mine"))
    own.base_url = site.url
    assert own.post("locate", json=SCAN).status_code == 200
    assert own.post("locate", json=[SCAN, SCAN | {"device": "other"}]).status_code == 403
    assert own.post("survey", json=[SCAN | {"device": "other", "room": "a"}]).status_code == 403
    for path in ("devices/other", "history?device=other", "export?device=other"):
        assert own.get(path).status_code == 403
    assert own.delete("devices/other").status_code == 403
    assert own.delete("survey?room=secret").json() == {"removed": 0}
    assert "other" not in own.get("survey").text
    assert [entry["device"] for entry in own.get("devices").json()] == ["Mine"]
    assert [entry["device"] for entry in own.get("live?after=0").json()["fixes"]] == ["Mine"]


def test_a_device_is_exported_whole_and_erased_from_every_file(server, new_site, tmp_path):
    site, name = new_site(server), "zelda-phone"
    token = server.token(site.name, "device", name)
    site.post("locate", json=[{"device": name, "wifi": {"a": -50 - i}} for i in range(3)])
    site.post("survey", json=[{"device": name, "room": "hall", "time": 1.7e9, **SCAN}])
    until(lambda: not site.get(site.url).json()["learning"])
    (tmp_path / "mine.jsonl").write_bytes(site.get("export", params={"device": name}).content)
    mine = wayfix.read(tmp_path / "mine.jsonl")
    assert (list(mine.rss_dbm), list(mine.room)) == ([-50, -51, -52, -50], [None] * 3 + ["hall"])

    assert server.client(token).delete(f"{site.url}/devices/{name}").status_code == 204
    assert server.client(token).get("/v1/me").status_code == 401
    assert site.get(f"devices/{name}").status_code == 404
    assert site.get("survey").text == "room,a\nhall,-50\n"
    assert name not in server.log()
    for file in server.data.iterdir():
        assert name.encode() not in file.read_bytes(), file
        assert file.stat().st_mode & 0o077 == 0


def test_the_sign_in_link_comes_once_and_no_token_is_stored_or_logged(serve):
    server = serve()
    code = {"code": server.signin_url.partition("#signin=")[2]}
    token = server.client().post("/v1/signin", json=code).json()["token"]
    assert server.client().post("/v1/signin", json=code).status_code == 401
    assert server.client(token).post("/v1/sites", json={"name": "Home"}).status_code == 201
    assert server.client(token).post("/v1/sites", json={"name": "home"}).status_code == 409
    server.client().get(f"/{token}?key={token}")

    from_command = server.run("token", "create", "--site", "HOME", "--role", "viewer").strip()
    assert server.client(from_command).get("/v1/sites/home/devices").status_code == 200
    token_id = server.run("token", "list", "--site", "home").split()[0]
    server.run("token", "revoke", token_id, "--site", "home")
    until(lambda: server.client(from_command).get("/v1/me").status_code == 401)

    server.stop()
    server.start()
    assert "signin" not in server.output()
    assert {"ready", "stopped"} <= {json.loads(line)["event"] for line in server.log().splitlines()}
    stored = b"".join(file.read_bytes() for file in server.data.iterdir()) + server.log().encode()
    assert not any(secret[3:].encode() in stored for secret in (token, from_command, code["code"]))
    another = server.run("token", "link").strip().partition("#signin=")[2]
    assert server.client().post("/v1/signin", json={"code": another}).status_code == 200


def test_tokens_are_listed_and_revoked_without_their_site(server, new_site):
    site = new_site(server)
    listing = server.run("token", "list")
    assert "Site *\n" in listing
    token_id = listing.partition(f"Site {site.name}\n")[2].split()[0]
    assert site.get("tokens").json()[0]["id"] == int(token_id)
    server.run("token", "revoke", token_id)
    until(lambda: site.get("tokens").status_code == 401)


def test_limits_on_rate_and_devices(server, new_site):
    site = new_site(server)
    eager = server.client(server.token(site.name, "device", "eager"))
    refusal = until(
        lambda: next(filter(lambda a: a.is_error, (eager.get("/v1/me") for _ in range(30))), None)
    )
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
    assert site.post("locate", json=[SCAN | {"device": i} for i in range(4)]).status_code == 200
    assert "limit of 4 devices" in site.post("locate", json=SCAN | {"device": 4}).json()["error"]
    assert site.post("locate", json=SCAN | {"device": 3}).status_code == 200


def test_metrics_count_without_naming_devices(server, new_site):
    site = new_site(server)
    site.post("locate", json=SCAN | {"device": "private"})
    site.get("devices/private")
    text = server.admin.get("/metrics").text
    assert f'wayfix_located_scans_total{{known="false",site="{site.name}"}} 1.0' in text
    assert "private" not in text


def test_tls(serve, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([program("openssl"), *words.split(), "-out", cert, "-keyout", key], check=True)
    server = serve("--tls-cert", cert, "--tls-key", key)
    assert server.url.startswith("https://")
    assert server.admin.get("/v1/me").json()["role"] == "admin"
    with pytest.raises(httpx.TransportError):
        httpx.get(server.url.replace("https", "http"), trust_env=False)
