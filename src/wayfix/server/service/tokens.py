"""Tokens and sign-in codes. They are random, so a plain hash is all that is stored."""

import hashlib
import re
import secrets
import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from wayfix.server.refusals import Conflict, NotFound, Unauthorised
from wayfix.server.service.access import Grant, Role
from wayfix.server.storage.database import upsert
from wayfix.server.storage.sites import name_key
from wayfix.server.storage.tables import new_id, signins, sites, tokens

# Lower case and free of "http", since FIND3's app rewrites what it is given.
TOKEN = re.compile(r"wf_[0-9a-f]{40}")
SIGNIN_S = 24 * 3600
_FIRST_START = b"first start"  # No code has this hash.

_SHOWN = (tokens.c.id, tokens.c.role, tokens.c.device, tokens.c.label)


def issue(
    connection: Connection,
    site_id: int | None,
    role: Role,
    device: str | None = None,
    label: str | None = None,
) -> dict[str, Any]:
    """The new token's description, with the `token` itself, which is never known again."""
    if device and (role is Role.ADMIN or site_id is None):
        raise Conflict("A token for one device can be neither an admin's nor for all sites.")
    token, now_s = _new_secret(), time.time()
    shown = {"id": new_id(), "role": role, "device": device, "label": label}
    hidden = {"site_id": site_id, "hash": _hash(token), "device_key": device and name_key(device)}
    connection.execute(tokens.insert(), shown | hidden | {"created_s": now_s})
    return shown | {"created": now_s, "token": token}


def of_site(site_id: int | None) -> ColumnElement[bool]:
    return tokens.c.site_id == site_id


def listed(connection: Connection, *among: ColumnElement[bool]) -> list[dict[str, Any]]:
    query = select(*_SHOWN, tokens.c.created_s.label("created"), sites.c.name.label("site"))
    query = query.outerjoin(sites).where(*among).order_by(sites.c.key, tokens.c.created_s)
    return [row._asdict() for row in connection.execute(query)]


def revoke(connection: Connection, token_id: int, *among: ColumnElement[bool]) -> None:
    if not connection.execute(tokens.delete().where(tokens.c.id == token_id, *among)).rowcount:
        raise NotFound(f"There is no token {token_id} here.")


def grants(connection: Connection, given: list[str]) -> list[Grant | None]:
    hashes = list(map(_hash, given))
    query = select(tokens, sites.c.name).outerjoin(sites).where(tokens.c.hash.in_(hashes))
    found = {
        row.hash: Grant(row.id, Role(row.role), row.site_id, row.name, row.device)
        for row in connection.execute(query)
    }
    return list(map(found.get, hashes))


def new_signin(connection: Connection) -> str:
    """A code that is good for one admin token, so that a link left in a log is worth nothing."""
    code = _new_secret()
    connection.execute(signins.insert(), {"hash": _hash(code), "until_s": time.time() + SIGNIN_S})
    return code


def first_signin(connection: Connection) -> str | None:
    """A code, the first time that this is called on a database."""
    mark = upsert(connection, signins).values(hash=_FIRST_START, until_s=0)
    is_first = connection.scalar(mark.on_conflict_do_nothing().returning(signins.c.hash))
    return new_signin(connection) if is_first else None


def sign_in(connection: Connection, code: str) -> str:
    valid = signins.c.hash == _hash(code), signins.c.until_s > time.time()
    if not connection.execute(signins.delete().where(*valid)).rowcount:
        raise Unauthorised("That link is used or out of date. `wayfix token link` prints another.")
    token: str = issue(connection, None, Role.ADMIN, label="sign-in link")["token"]
    return token


def _new_secret() -> str:
    return f"wf_{secrets.token_hex(20)}"


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
