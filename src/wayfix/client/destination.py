"""The site that a URL names."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from wayfix.core.errors import InputError

DEFAULT_SITE = "default"
DEFAULT_PORTS = {"http": 80, "https": 443, "udp": None}
# The URL is not repeated: it may be a sign-in link, or hold a password.
FORMS = (
    "Send to http://HOST:PORT/v1/sites/SITE, the same with https, or udp://HOST:PORT/SITE. "
    "The token goes in WAYFIX_TOKEN or --token."
)


class Destination(NamedTuple):
    scheme: str
    host: str
    port: int
    prefix: str
    site: str

    @classmethod
    def parse(cls, url: str) -> "Destination":
        try:
            parts = urlsplit(url.strip())
            port = parts.port or DEFAULT_PORTS[parts.scheme]
            host = (parts.hostname or "").encode("idna").decode()
            path = quote(unquote(parts.path)).rstrip("/")
        except (ValueError, KeyError):
            raise InputError(FORMS) from None
        pattern = (
            r"()(?:/([^/]+))?"
            if parts.scheme == "udp"
            else r"((?:(?!/v1(?:/|$)).)*)(?:/v1/sites/([^/]+)(?:/locate|/survey)?)?"
        )
        found = re.fullmatch(pattern, path)
        has_more = "@" in parts.netloc or parts.query or parts.fragment
        is_address = parts.scheme in DEFAULT_PORTS and re.fullmatch(r"[!-~]+", host)
        if not (found and port and is_address) or has_more:
            raise InputError(FORMS)
        return cls(parts.scheme, host, port, found[1], unquote(found[2] or DEFAULT_SITE))

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
