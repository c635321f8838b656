"""Each scan goes into the outbox first, and leaves it once the server has answered for it."""

import re
import secrets
import time
from collections.abc import Callable

from wayfix.client.destination import Destination
from wayfix.client.link import (
    BusyError,
    DeniedError,
    Link,
    Message,
    RejectedError,
    Route,
    UnreachableError,
)
from wayfix.client.outbox import Outbox, opened, outbox_path
from wayfix.client.over_http import HttpLink
from wayfix.client.over_udp import UdpLink
from wayfix.core.errors import InputError, notes

PAUSE_S = 1.0
PATIENCE_S = 10.0  # With a server that asks us to slow down.
SCANNING_PER_WAITING = 4  # A server that is silent must not take the time meant for scanning.


class Courier:
    """Calls `answered(scan, answer)` for each scan that arrives, kept ones included."""

    def __init__(
        self,
        destination: Destination,
        token: str,
        device: str | None,
        answered: Callable[[Message, Message], None],
    ) -> None:
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise InputError("Give the token that `wayfix token create` printed, and nothing else.")
        self.path = outbox_path(destination, device)
        self.is_offline = False
        self.n_waiting = self.n_rejected = 0
        self._link: Link = (UdpLink if destination.scheme == "udp" else HttpLink)(
            destination, token
        )
        self._device = {"device": device} if device else {}
        self._answered = answered
        self._next_try_s = 0.0
        self._said: set[str] = set()

    def send(self, wifi: dict[str, float], time_s: float, labels: Message) -> None:
        """With labels it is a survey scan."""
        route: Route = "survey" if labels else "locate"
        scan = {"id": secrets.token_hex(8), "time": time_s, "wifi": wifi} | self._device | labels
        with opened(self.path) as outbox:
            try:
                n_dropped = outbox.add(route, scan)
            except InputError:
                self._flush(outbox, route)  # Or a full outbox could never be emptied.
                n_dropped = outbox.add(route, scan)
            if n_dropped:
                self._say_once("The outbox is full, so the oldest scans are dropped.")
            self._flush(outbox, route)
            self.n_waiting = len(outbox)

    def _flush(self, outbox: Outbox, route: Route) -> None:
        if (started_s := time.monotonic()) < self._next_try_s:
            return
        try:
            for kind in ("survey", "locate"):
                try:
                    self._drain(outbox, kind)
                except DeniedError as error:
                    if kind == route:
                        raise DeniedError(f"{error} Unsent scans stay in {self.path}.") from error
                    self._say_once(f"Kept {kind} scans wait for another token. {error}")
        except UnreachableError as error:
            waited_s = min(time.monotonic() - started_s, PATIENCE_S)
            self._next_try_s = time.monotonic() + max(PAUSE_S, SCANNING_PER_WAITING * waited_s)
            self.is_offline = True
            self._say_once(f"{error} Scans are kept until they can be sent.")
        else:
            if self.is_offline:
                self.is_offline = False
                self._said.clear()
                notes.warning("The server answers again.")

    def _drain(self, outbox: Outbox, route: Route) -> None:
        size, progress_s = self._link.batch_size, time.monotonic()
        while batch := outbox.oldest(route, size):
            scans = list(batch.values())
            try:
                answers = self._link.send(route, scans)
            except BusyError:
                if time.monotonic() - progress_s > PATIENCE_S:
                    raise
                size = max(1, len(batch) // 2)
                time.sleep(PAUSE_S)
            except RejectedError as error:
                if len(batch) > 1:
                    size = len(batch) // 2  # To find the one at fault.
                    continue
                outbox.remove(list(batch))
                self.n_rejected += 1
                notes.warning(f"A scan was refused, and is dropped. {error}")
            else:
                outbox.remove(list(batch))
                size, progress_s = min(2 * size, self._link.batch_size), time.monotonic()
                for scan, answer in zip(scans, answers, strict=True):
                    self._answered(scan, answer)

    def _say_once(self, remark: str) -> None:
        if remark not in self._said:
            self._said.add(remark)
            notes.warning(remark)
