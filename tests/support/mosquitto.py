"""A private Mosquitto on loopback, and a client that remembers what it hears."""

import getpass
import json
import secrets
import socket
import subprocess
import threading
from contextlib import suppress
from urllib.parse import quote

from paho.mqtt.client import CallbackAPIVersion, Client

from support.needs import program
from support.ports import free_port
from support.waiting import until


class Mosquitto:
    """Has a plain port, and one with TLS whose `certificate` is for 127.0.0.1 alone.

    It forgets all when it stops, unless `lines` of configuration say otherwise.
    """

    def __init__(self, folder, *lines, users=("wayfix",)):
        self.folder, self.port, self.tls_port = folder, free_port(), free_port()
        self.password, self.certificate = f"p/@#{secrets.token_hex(8)}", folder / "certificate.pem"
        self.process, self._listeners = None, []
        (folder / "passwords").write_text("".join(f"{user}:{self.password}\n" for user in users))
        self._run("mosquitto_passwd", "-U", "passwords")
        self._run(
            *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-nodes", "-keyout", "key.pem", "-out", self.certificate, "-subj", "/CN=test"),
            *("-addext", "subjectAltName=IP:127.0.0.1"),
        )
        lines = [
            f"user {getpass.getuser()}",  # Or root would become one who may not enter the folder.
            "password_file passwords",
            *lines,
            f"listener {self.port} 127.0.0.1",
            f"listener {self.tls_port} 127.0.0.1",
            "certfile certificate.pem",
            "keyfile key.pem",
        ]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def url(self, *, tls=False, host="127.0.0.1", password=None):
        login = f"wayfix:{quote(password or self.password, safe='')}"
        return f"mqtt{'s' * tls}://{login}@{host}:{self.tls_port if tls else self.port}"

    def start(self):
        with (self.folder / "log").open("ab") as log:
            command = program("mosquitto"), "-c", "mosquitto.conf"
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        until(self._is_up)
        return self

    def stop(self, *, crash=False):
        """Its listeners end too."""
        self.process.kill() if crash else self.process.terminate()
        self.process.wait()
        while self._listeners:
            self._listeners.pop().close()

    def close(self):
        if self.process:
            self.stop(crash=True)

    def listen(self, user="wayfix"):
        """A `Listener` that has heard all that is retained."""
        self._listeners.append(Listener(self.port, user, self.password))
        return self._listeners[-1]

    def retained(self):
        listener = self.listen()
        listener.close()
        return {topic: payload for topic, payload, was_kept in listener.heard if was_kept}

    def _run(self, name, *arguments):
        command = program(name), *arguments
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.tls_port)):
            return True


class Listener:
    """`heard` holds each message's topic, payload, and whether it was a retained one."""

    def __init__(self, port, user, password):
        self.heard, subscribed = [], threading.Semaphore(0)
        client = self._client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set(user, password)
        client.on_message = lambda _, __, m: self.heard.append((m.topic, m.payload, m.retain))
        client.on_subscribe = lambda *_: subscribed.release()
        client.connect("127.0.0.1", port)
        client.loop_start()
        for pattern in ("#", "$none"):  # The second answer comes after the first one's messages.
            client.subscribe(pattern)
            assert subscribed.acquire(timeout=60)

    def publish(self, topic, payload, *, retain=False):
        data = payload if isinstance(payload, bytes) else json.dumps(payload)
        self._client.publish(topic, data, 1, retain).wait_for_publish(60)

    def ask(self, payload):
        """Send a scan, and wait for its reply."""
        name = secrets.token_hex(8)
        self.publish(f"wayfix/scan/{name}", payload)
        return until(lambda: self.under(f"wayfix/reply/{name}"))[0]

    def under(self, start):
        """The JSON messages whose topics start like this."""
        return [json.loads(data) for at, data, _ in self.heard[:] if data and at.startswith(start)]

    def latest(self):
        return {topic: payload for topic, payload, _ in self.heard[:]}

    def statuses(self):
        return [data.decode() for topic, data, _ in self.heard[:] if topic == "wayfix/status"]

    def wait_for(self, status):
        until(lambda: self.statuses()[-1:] == [status])
        return self

    def rooms(self):
        """Each discovered device's room."""
        latest = self.latest()
        configs = [json.loads(data) for at, data in latest.items() if data and "/config" in at]
        return {
            config["device"]["name"]: json.loads(latest[config["state_topic"]])["room"]
            for config in configs
            if latest.get(config["state_topic"])
        }

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()
