"""Other people's clients, as the bytes that their source code puts on a socket."""

import json
import socket
from typing import NamedTuple

import httpx

TIMEOUT_S = 60


class Reply(NamedTuple):
    status_line: str
    headers: dict
    body: dict


def connected(server):
    return socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), TIMEOUT_S)


def read_reply(stream):
    status_line = stream.readline().decode().removesuffix("\r\n")
    pairs = (line.decode().strip().split(": ", 1) for line in iter(stream.readline, b"\r\n"))
    headers = {name.lower(): value for name, value in pairs}
    return Reply(
        status_line, headers, json.loads(stream.read(int(headers.get("content-length", 0))) or "{}")
    )


def posted(path, body, content_type="application/json", more=""):
    head = f"POST {path} HTTP/1.1\r\nHost: server\r\n{more}"
    head += f"Content-Type: {content_type}\r\n" if content_type else ""
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


def exchange(server, request):
    with connected(server) as channel, channel.makefile("rb") as stream:
        channel.sendall(request)
        return read_reply(stream)


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


class Android:
    """FIND3's app. `address` is what was typed after the host and port."""

    def __init__(self, server, address, family="Home", device="Pixel"):
        self._server, self._address, self._family, self._device = server, address, family, device

    def post(self, time_ms, wifi, room="", bluetooth=()):
        names = {"f": self._family.lower(), "d": self._device.lower(), "l": room.lower()}
        body = names | {"t": time_ms, "s": {"bluetooth": dict(bluetooth), "wifi": wifi}}
        path, kind = f"{self._address.lower()}/data", "application/json; charset=utf-8"
        return exchange(
            self._server, posted(path, compact(body), kind, "Accept-Encoding: gzip\r\n")
        )

    def __enter__(self):
        """Open its websocket. `handshake` is the server's reply."""
        self._channel = connected(self._server)
        self._stream = self._channel.makefile("rb")
        self._channel.sendall(
            f"GET {self._address}/ws?family={self._family}&device={self._device} HTTP/1.1\r\n"
            "Connection: Upgrade\r\nHost: server\r\nSec-WebSocket-Key: AAECAwQFBgcICQoLDA0ODw==\r\n"
            "Sec-WebSocket-Version: 13\r\nUpgrade: websocket\r\n\r\n".encode()
        )
        self.handshake = read_reply(self._stream)
        if " 101 " in self.handshake.status_line:
            self.say(b"Hello")
        return self

    def __exit__(self, *_):
        self._stream.close()
        self._channel.close()

    def say(self, text):
        mask = b"\x37\xfa\x21\x3d"
        size = bytes([0x80 | len(text)]) if len(text) < 126 else b"\xfe" + len(text).to_bytes(2)
        masked = bytes(byte ^ mask[i % 4] for i, byte in enumerate(text))
        self._channel.sendall(b"\x81" + size + mask + masked)

    def frame(self):
        """The next text frame, which must not crash the app; or the code of a close frame."""
        while True:
            kind, size = self._stream.read(2)
            size = int.from_bytes(self._stream.read({126: 2, 127: 8}[size])) if size > 125 else size
            payload = self._stream.read(size)
            if kind == 0x88:
                return int.from_bytes(payload[:2])
            if kind == 0x81:
                sensors = (frame := json.loads(payload))["sensors"]
                needed = sensors["t"], sensors["s"]["wifi"], sensors["s"]["bluetooth"]
                assert list(map(type, needed)) == [int, dict, dict]
                return frame
