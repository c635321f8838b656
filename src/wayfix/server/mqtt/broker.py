"""Where the broker is, and how to get in. No message here repeats the URL, with its password."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from wayfix.core.errors import InputError

PORTS = {"mqtt": 1883, "mqtts": 8883}
BAD_URL = (
    "Give the broker as mqtt://USER:PASSWORD@HOST:PORT, or mqtts:// for TLS. In a password, write "
    "/ as %2F, ? as %3F, # as %23, [ as %5B, ] as %5D and % as %25."
)


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None
    password: bytes | None = field(repr=False)
    tls: ssl.SSLContext | None

    @classmethod
    def at(cls, url: str, ca_file: Path | None = None) -> Self:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port or PORTS[parts.scheme]
            host.encode("idna")
        except (ValueError, KeyError):
            raise InputError(BAD_URL) from None
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme not in PORTS or not host or has_more:
            raise InputError(BAD_URL)
        if ca_file and parts.scheme != "mqtts":
            raise InputError("--mqtt-ca needs a broker that starts with mqtts://.")
        try:
            tls = ssl.create_default_context(cafile=ca_file) if parts.scheme == "mqtts" else None
        except ssl.SSLError:
            raise InputError(f"{ca_file} holds no PEM certificate.") from None
        user = None if parts.username is None else unquote(parts.username)
        password = None if parts.password is None else unquote_to_bytes(parts.password)
        return cls(host, port, user, password, tls)
