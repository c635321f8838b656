"""One scan a datagram, sent again with the same id until it is answered."""

import errno
import socket
import time

from wayfix.client import link
from wayfix.client.destination import Destination
from wayfix.client.link import Message, RejectedError, Route, UnreachableError

WAITS_S = (0.5, 1, 2)
PADDED_BYTES = 1200  # No reply is longer than its request, and this fits any network's packet.
MAX_DATAGRAM_BYTES = 65_535


class UdpLink:
    batch_size = 1

    def __init__(self, destination: Destination, token: str) -> None:
        self._to, self._token = destination, token

    def send(self, route: Route, scans: list[Message]) -> list[Message]:
        [scan] = scans
        request = link.encoded(scan | {"site": self._to.site, "token": self._token})
        reply = self._exchange(request.ljust(PADDED_BYTES), scan["id"])
        if link.is_answer(route, reply):
            return [{name: value for name, value in reply.items() if name != "id"}]
        raise link.failure(reply.get("status", 0), str(reply.get("error", "The reply is no fix.")))

    def _exchange(self, request: bytes, scan_id: str) -> Message:
        reason = "no reply, which over UDP may also mean a wrong token or site"
        try:
            # A name such as localhost has several addresses, and the server may be on any one.
            peers = socket.getaddrinfo(self._to.host, self._to.port, type=socket.SOCK_DGRAM)
        except OSError as error:
            peers, reason = [], str(error.strerror)
        for family, kind, _, _, address in peers:
            try:
                with socket.socket(family, kind) as channel:
                    channel.connect(address)
                    for wait_s in WAITS_S:
                        channel.send(request)
                        if reply := _reply(channel, scan_id, wait_s):
                            return reply
            except OSError as error:
                if error.errno == errno.EMSGSIZE:
                    raise RejectedError("It is too large for a datagram.") from error
                reason = str(error.strerror) if len(peers) == 1 else reason
        raise UnreachableError(f"Cannot reach {self._to.address}: {reason}.")


def _reply(channel: socket.socket, scan_id: str, wait_s: float) -> Message | None:
    deadline_s = time.monotonic() + wait_s
    while (left_s := deadline_s - time.monotonic()) > 0:
        channel.settimeout(left_s)
        try:
            reply = link.decoded(channel.recv(MAX_DATAGRAM_BYTES))
        except TimeoutError:
            break
        if isinstance(reply, dict) and reply.get("id") == scan_id:
            return reply
    return None
