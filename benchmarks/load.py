"""Load generators for the server benchmark, light enough to share the machine with it."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from time import perf_counter, time

import numpy as np
import orjson

import wayfix

SCANS_PER_STAY, INTERVAL_S, NOISE_DB = 6, 3, 2
CHECKED_ONE_IN = 50  # Of the devices, whose every answer is kept.


class Crowd:
    """Devices that take turns. Each stays at a real test scan's spot, with simulated noise."""

    def __init__(self, test: wayfix.Scans, n_devices: int, prefix: str) -> None:
        rng, self.n_devices, self.prefix = np.random.default_rng(0), n_devices, prefix
        self.start_s = int(time()) - 10**6
        self.wifis = [
            orjson.dumps(
                {ap: min(round(rng.normal(dbm, NOISE_DB)), -1) for ap, dbm in wifi.items()}
            )
            for wifi in map(test.as_dict, range(len(test)))
            for _ in range(SCANS_PER_STAY)
        ]

    def scan(self, number: int, more: bytes = b"") -> bytes:
        turn, device = divmod(number, self.n_devices)
        wifi = self.wifis[(device * 7 * SCANS_PER_STAY + turn) % len(self.wifis)]
        about = self.prefix.encode(), device, self.start_s + turn * INTERVAL_S
        return b'{%b"device":"%b%d","time":%d,"wifi":%b}' % (more, *about, wifi)


@dataclass
class Run:
    crowd: Crowd
    seconds: float
    sent: int = 0
    delays_s: list[float] = field(default_factory=list)
    kept: dict[int, list[tuple[int, bytes]]] = field(default_factory=lambda: defaultdict(list))

    def answered(self, number: int, reply: bytes, delay_s: float) -> None:
        assert b'"x"' in reply, reply
        self.delays_s.append(delay_s)
        if (device := number % self.crowd.n_devices) % CHECKED_ONE_IN == 0:
            self.kept[device].append((number, reply))

    @property
    def rate(self) -> float:
        return len(self.delays_s) / self.seconds


async def over_http(port: int, token: str, crowd: Crowd, seconds: float, n_clients: int) -> Run:
    run, end_s = Run(crowd, seconds), perf_counter() + seconds
    head = (
        "POST /v1/sites/default/locate HTTP/1.1\r\nHost: here\r\nContent-Type: application/json"
        f"\r\nAuthorization: Bearer {token}\r\nContent-Length: %d\r\n\r\n%b"
    ).encode()

    async def client(first: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in count(first, n_clients):
            if (start_s := perf_counter()) > end_s:
                break
            body = crowd.scan(number)
            writer.write(head % (len(body), body))
            run.sent += 1
            size = re.search(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            run.answered(number, await reader.readexactly(int(size[1])), perf_counter() - start_s)
        writer.close()

    await asyncio.gather(*map(client, range(n_clients)))
    return run


async def over_udp(
    port: int, token: str, crowd: Crowd, seconds: float, window: int = 0, rate: float = 0
) -> Run:
    """Keep `window` datagrams under way, or send at a `rate` whatever comes back."""
    run, start_s, sent_s = Run(crowd, seconds), perf_counter(), {}
    more = f'"site":"default","token":"{token}","id":%d,'.encode()

    def send() -> None:
        sent_s[run.sent] = perf_counter()
        transport.sendto(crowd.scan(run.sent, more % run.sent))
        run.sent += 1

    class Replies(asyncio.DatagramProtocol):
        def datagram_received(self, data: bytes, addr: object) -> None:
            number, now_s = orjson.loads(data)["id"], perf_counter()
            run.answered(number, data, now_s - sent_s.pop(number))
            if window and now_s < start_s + seconds:
                send()

    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(Replies, remote_addr=("127.0.0.1", port))
    while (passed_s := perf_counter() - start_s) < seconds:
        while run.sent < max(window, passed_s * rate):
            send()
        await asyncio.sleep(0.002 if rate else 0.1)
    await asyncio.sleep(1)
    transport.close()
    return run
