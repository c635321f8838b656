"""The server over MQTT, through a private Mosquitto on loopback, beside HTTP in the same run."""

import argparse
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import perf_counter

import httpx
import numpy as np
import orjson
import uvloop
from load import INTERVAL_S, Crowd, Run, over_http
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTMessage
from peers import data_set, print_header, print_row
from server import N_CLIENTS, N_DEVICES, WAYFIX, check, free_port, serving

import wayfix

WINDOW = 128


@contextmanager
def brokering(folder: Path) -> Iterator[int]:
    port, settings = free_port(), folder / "mosquitto.conf"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n")
    with subprocess.Popen(["mosquitto", "-c", settings], stderr=subprocess.DEVNULL) as process:
        try:
            yield port
        finally:
            process.terminate()


def connected(port: int) -> Client:
    """Once the server is online."""
    client, statuses = Client(CallbackAPIVersion.VERSION2), []
    client.message_callback_add("wayfix/status", lambda _, __, m: statuses.append(m.payload))
    client.connect("127.0.0.1", port)
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    client.subscribe([("wayfix/reply", 0), ("wayfix/fix/#", 0), ("wayfix/status", 0)])
    while b"online" not in statuses:
        client.loop()
    return client


def over_mqtt(port: int, token: str, crowd: Crowd, seconds: float, window: int) -> tuple[Run, Run]:
    """Keep `window` scans under way. The times until their replies, and until their fixes."""
    replies, fixes, sent_s = Run(crowd, seconds), Run(crowd, seconds), []
    client, more = connected(port), f'"token":"{token}","id":%d,'.encode()

    def on_reply(_: Client, __: object, message: MQTTMessage) -> None:
        number = orjson.loads(message.payload)["id"]
        replies.answered(number, message.payload, perf_counter() - sent_s[number])

    def on_fix(_: Client, __: object, message: MQTTMessage) -> None:
        fix = orjson.loads(message.payload)
        with suppress(ValueError):  # Another crowd's.
            device = int(fix["device"].removeprefix(crowd.prefix))
            number = round(fix["time"] - crowd.start_s) // INTERVAL_S * crowd.n_devices + device
            fixes.answered(number, message.payload, perf_counter() - sent_s[number])

    client.message_callback_add("wayfix/reply", on_reply)
    client.message_callback_add("wayfix/fix/#", on_fix)
    end_s = perf_counter() + seconds
    while perf_counter() < end_s + 2:
        while len(sent_s) - len(replies.delays_s) < window and perf_counter() < end_s:
            sent_s.append(perf_counter())
            client.publish("wayfix/scan", crowd.scan(replies.sent, more % replies.sent))
            replies.sent = fixes.sent = len(sent_s)
        client.loop(0.1)
    client.disconnect()
    return replies, fixes


async def measure(options: argparse.Namespace, folder: Path) -> None:
    test, seconds = wayfix.read(data_set("ujiindoorloc"), part="test"), options.seconds
    path = options.model or folder / "uji.wayfix"
    if not options.model:
        wayfix.fit(wayfix.read(data_set("ujiindoorloc"), part="train")).save(path)
    create = *WAYFIX, "token", "create", "--site", "default", "--data", folder, "--role"
    token, admin = (
        subprocess.check_output([*create, r], text=True).strip() for r in ("device", "admin")
    )
    port, runs = free_port(), {}
    url, headers = f"http://127.0.0.1:{port}/v1/sites/default", {"Authorization": f"Bearer {admin}"}
    site = httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60)
    serve = *WAYFIX, "serve", path, "--data", folder, "--port", port

    async def by_http(prefix: str) -> Run:
        await over_http(port, token, Crowd(test, N_DEVICES, "warm"), 2, N_CLIENTS)
        return await over_http(port, token, Crowd(test, N_DEVICES, prefix), seconds, N_CLIENTS)

    with brokering(folder) as broker, serving(port, *serve, "--mqtt", f"mqtt://127.0.0.1:{broker}"):
        site.patch(url, json={"paused": True})  # So that one model gives all the answers.
        runs["HTTP, with fixes published"] = await by_http("h")
        time.sleep(1)
        for name, window in ((f"MQTT, {WINDOW} at once", WINDOW), ("MQTT, one at a time", 1)):
            runs[f"{name}: reply"], runs[f"{name}: published fix"] = over_mqtt(
                broker, token, Crowd(test, N_DEVICES, f"m{window}-"), seconds, window
            )
    with serving(port, *serve):
        runs["HTTP, without --mqtt"], model = await by_http("p"), wayfix.load(path)
        print_header("", "Scans a second", "Median", "p99", "Lost", "Answers checked")
        for name, run in runs.items():
            delays = (f"{ms:.1f} ms" for ms in np.percentile(run.delays_s, [50, 99]) * 1000)
            lost = run.sent - len(run.delays_s)
            print_row(name, f"{run.rate:,.0f}", *delays, lost, check(run, model, site))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--model", type=Path, help="ujiindoorloc's, to save fitting it.")
    with tempfile.TemporaryDirectory() as folder:
        uvloop.run(measure(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
