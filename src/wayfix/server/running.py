"""Starting the server: the sockets, the first sign-in, and the workers."""

import os
import signal
import socket
import ssl
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import uvicorn
from sqlalchemy import Connection
from uvicorn.supervisors import Multiprocess

from wayfix.core.errors import InputError
from wayfix.model.model import Model
from wayfix.server.monitoring import start_logging
from wayfix.server.mqtt import bridge
from wayfix.server.service import tokens, versions
from wayfix.server.settings import Settings
from wayfix.server.storage.database import Database
from wayfix.server.storage.migrations import opened
from wayfix.server.storage.sites import add_site, find_site, lock_site
from wayfix.server.worker import GRACE_S, Companion, with_mqtt, with_udp, worker_app

KEEP_ALIVE_S = 75  # Longer than a device's pause between scans, and than a proxy's own.
OPEN_FILES = 1 << 19
UDP_BUFFER_BYTES = 8 << 20
MAX_FRAME_BYTES = 1024  # A websocket's client has nothing to say but "Hello".


def serve(
    settings: Settings,
    model_path: str | None = None,
    companions: tuple[Companion, ...] = (),
    announce: Callable[[str], None] = lambda url: None,
) -> None:
    """Run until SIGINT or SIGTERM. `announce` gets the server's address once it is bound."""
    _check_tls(settings)
    _allow_many_connections()
    if settings.mqtt_url:
        bridge.configured(settings)  # A slip is refused here, and not in each worker.
        companions += (with_mqtt,)
    listener = _bound(settings.host, settings.port, socket.SOCK_STREAM)
    url = f"http{'s' * bool(settings.tls_cert)}://{_address(listener)}"
    lines = [f"Serving at {url}"]
    if settings.udp_port is not None:
        datagrams = _bound(settings.host, settings.udp_port, socket.SOCK_DGRAM)
        companions += (partial(with_udp, datagrams),)
        lines.append(f"UDP at {_address(datagrams)}")
    with closing(opened(settings.database)) as database:
        if model_path:
            _adopt_as_default(database, Path(model_path))
        if code := database.write(tokens.first_signin):
            lines.append(f"Sign in at {url}/#signin={code}")
        else:
            lines.append("`wayfix token link` prints a link to sign in with.")
    start_logging()
    config = uvicorn.Config(
        partial(worker_app, settings, companions),
        factory=True,
        workers=settings.workers,
        http="httptools",
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        lifespan="on",
        log_config=None,
        access_log=False,  # Paths hold the names of devices, and some clients' tokens.
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=GRACE_S,
        timeout_worker_healthcheck=60,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    print(*lines, sep="\n", flush=True)
    announce(url)
    if settings.workers > 1:
        with tempfile.TemporaryDirectory() as os.environ["PROMETHEUS_MULTIPROC_DIR"]:
            Multiprocess(config, [listener]).run()
    else:
        for stop in (signal.SIGINT, signal.SIGTERM):  # Uvicorn raises it again once it has ended.
            signal.signal(stop, lambda *_: None)
        (server := uvicorn.Server(config)).run([listener])
        if not server.started:
            raise InputError("The server did not start; its log says why.")


def _adopt_as_default(database: Database, path: Path) -> None:
    model = Model.from_bytes(file := path.read_bytes(), str(path))

    def work(connection: Connection) -> None:
        add_site(connection, "default")
        site = find_site(connection, "default")
        assert site
        versions.adopt_once(connection, lock_site(connection, site.id), model, file)

    database.write(work)


def _allow_many_connections() -> None:
    """Each device keeps one open, and shells and systemd allow 1,024 files unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # macOS may allow fewer than its hard limit says.
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))


def _bound(host: str, port: int, kind: socket.SocketKind) -> socket.socket:
    try:
        family, _, protocol, _, address = socket.getaddrinfo(host, port, type=kind)[0]
        if kind == socket.SOCK_STREAM:
            return socket.create_server(address, family=family, backlog=2048)
        bound = socket.socket(family, kind, protocol)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, UDP_BUFFER_BYTES)
        bound.bind(address)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}.") from error
    return bound


def _address(bound: socket.socket) -> str:
    host, port, *_ = bound.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _check_tls(settings: Settings) -> None:
    if settings.tls_key and not settings.tls_cert:
        raise InputError("--tls-key needs --tls-cert too.")
    if settings.tls_cert:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                settings.tls_cert, settings.tls_key
            )
        except ssl.SSLError as error:
            raise InputError(
                "The certificate and its key must be PEM, and belong together."
            ) from error
