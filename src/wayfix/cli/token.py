from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, TypeVar

import click

from wayfix.cli import options
from wayfix.cli.terminal import say
from wayfix.core.errors import InputError
from wayfix.core.names import printable
from wayfix.server.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy import Connection

ALL_SITES = "*"
ROLES = click.Choice(["device", "surveyor", "viewer", "admin"], case_sensitive=False)

Result = TypeVar("Result")

site_option = click.option("--site", required=True, help="The site's name, or '*' for all sites.")


@click.group()
def token() -> None:
    """Issue, list and revoke the server's tokens. A running server honours changes at once.

    \b
    Example:
      wayfix token create --site default --role device --device phone
    """


@token.command()
@site_option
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
def list_tokens(site: str, database: str) -> None:
    """Show each token's id, role, date, device and label."""
    from wayfix.server.service import tokens

    for each in _run(database, lambda c: tokens.listed(c, _site_id(c, site))):
        about = f"{datetime.fromtimestamp(each['created']):%Y-%m-%d}  {each['device'] or '-'}"
        click.echo(printable(f"{each['id']:16}  {each['role']:8}  {about}  {each['label'] or ''}"))


@token.command()
@click.argument("token_id", metavar="ID", type=click.IntRange(0, 2**53))
@site_option
@options.database_options
def revoke(token_id: int, site: str, database: str) -> None:
    """End a token, by the id that `list` shows."""
    from wayfix.server.service import tokens

    _run(database, lambda c: tokens.revoke(c, _site_id(c, site), token_id))


@token.command()
@click.option("--url", default=f"http://{Settings.host}:{Settings.port}", show_default=True)
@options.database_options
def link(url: str, database: str) -> None:
    """Print a link that signs in to the page once, as an admin of all sites."""
    from wayfix.server.service import tokens

    click.echo(f"{url.rstrip('/')}/#signin={_run(database, tokens.new_signin)}")


def _run(url: str, work: Callable[[Connection], Result]) -> Result:
    from wayfix.server.storage.migrations import opened

    with closing(opened(url)) as database:
        return database.write(work)


def _site_id(connection: Connection, name: str) -> int | None:
    from wayfix.server.storage.sites import find_site

    site = find_site(connection, name)
    if site is None and name != ALL_SITES:
        raise InputError(f"There is no site {name}.")
    return site.id if site else None
