from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar

import click

from wayfix.cli import options
from wayfix.cli.terminal import say
from wayfix.core.errors import InputError
from wayfix.core.names import printable
from wayfix.server.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement, Connection

ALL_SITES = "*"
ROLES = click.Choice(["device", "surveyor", "viewer", "admin"], case_sensitive=False)

Result = TypeVar("Result")

site_option = click.option(
    "--site", help="Only among this site's tokens, or with '*' those for all."
)


@click.group()
def token() -> None:
    """Issue, list and revoke the server's tokens. A running server honours changes at once.

    \b
    Example:
      wayfix token create --site default --role device --device phone
    """


@token.command()
@click.option("--site", required=True, help="The site's name, or '*' for all sites.")
@click.option("--role", type=ROLES, required=True)
@click.option("--device", metavar="NAME", help="It speaks for this device only.")
@click.option("--label", metavar="TEXT", help="What it is for.")
@options.database_options
def create(site: str, role: str, device: str | None, label: str | None, database: str) -> None:
    """Print a new token. A site that does not exist yet is created."""
    from pydantic import TypeAdapter

    from wayfix.server.service import tokens
    from wayfix.server.service.access import Role
    from wayfix.server.service.messages import Name, SiteName, checked
    from wayfix.server.storage.sites import add_site

    if device is not None:
        device = checked(TypeAdapter(dict[str, Name]), {"--device": device})["--device"]
    if site != ALL_SITES:
        checked(TypeAdapter(dict[str, SiteName]), {"--site": site})

    def work(connection: Connection) -> tuple[bool, str]:
        is_new = site != ALL_SITES and add_site(connection, site)
        issued = tokens.issue(connection, _site_id(connection, site), Role(role), device, label)
        return is_new, issued["token"]

    is_new, secret = _run(database, work)
    if is_new:
        say(f"Created the site {site}.")
    click.echo(secret)


@token.command("list")
@site_option
@options.database_options
def list_tokens(site: str | None, database: str) -> None:
    """Show each token's id, role, date, device and label, site by site."""
    from wayfix.server.service import tokens

    found = _run(database, lambda c: tokens.listed(c, *_among(c, site)))
    for name, group in groupby(found, itemgetter("site")):
        if site is None:
            click.secho(f"Site {name or ALL_SITES}", bold=True)
        for each in group:
            about = f"{datetime.fromtimestamp(each['created']):%Y-%m-%d}  {each['device'] or '-'}"
            line = f"{each['id']:16}  {each['role']:8}  {about}  {each['label'] or ''}"
            click.echo(printable(line))


@token.command()
@click.argument("token_id", metavar="ID", type=click.IntRange(0, 2**53))
@site_option
@options.database_options
def revoke(token_id: int, site: str | None, database: str) -> None:
    """End a token, by the id that `list` shows."""
    from wayfix.server.service import tokens

    _run(database, lambda c: tokens.revoke(c, token_id, *_among(c, site)))


@token.command()
@click.option(
    "--url",
    default=f"http://{Settings.host}:{Settings.port}",
    show_default=True,
    help="The server's address, as the browser reaches it.",
)
@options.database_options
def link(url: str, database: str) -> None:
    """Print a link that signs in to the page once, as an admin of all sites."""
    from wayfix.server.service import tokens

    click.echo(f"{url.rstrip('/')}/#signin={_run(database, tokens.new_signin)}")


def _run(url: str, work: Callable[[Connection], Result]) -> Result:
    from wayfix.server.storage.database import sqlite_file
    from wayfix.server.storage.migrations import opened

    # Most likely the server has another, and would not know these tokens.
    if (file := sqlite_file(url)) and not file.exists():
        say(f"Note: This starts a new database at {file}. Give --data if the server has another.")
    with closing(opened(url)) as database:
        return database.write(work)


def _among(connection: Connection, site: str | None) -> list[ColumnElement[bool]]:
    from wayfix.server.service import tokens

    return [] if site is None else [tokens.of_site(_site_id(connection, site))]


def _site_id(connection: Connection, name: str) -> int | None:
    from wayfix.server.storage.sites import find_site

    site = find_site(connection, name)
    if site is None and name != ALL_SITES:
        raise InputError(f"There is no site {name}.")
    return site.id if site else None
