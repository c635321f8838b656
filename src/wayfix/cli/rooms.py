import click

from wayfix.cli import options
from wayfix.cli.terminal import say
from wayfix.core.names import printable


@click.group(invoke_without_command=True)
@options.home_option
@click.pass_context
def rooms(context: click.Context, model: str | None) -> None:
    """List, rename or forget the rooms that were learned.

    \b
    Examples:
      wayfix rooms
      wayfix rooms rename office study
      wayfix rooms forget attic
    """
    from wayfix.presence.home import Home

    context.obj = model
    if context.invoked_subcommand is None:
        home = Home(model)
        home.model()  # Says so if nothing is learned yet.
        for room, count in home.rooms().items():
            click.echo(f"{printable(room)}\t{count} scan{'s' * (count != 1)}")


@rooms.command()
@click.argument("old")
@click.argument("new")
@options.home_option
@click.pass_obj
def rename(group_model: str | None, old: str, new: str, model: str | None) -> None:
    """Rename a room, or join it to another."""
    from wayfix.presence.home import Home

    Home(model or group_model).rename(old, new)
    say(f"{old} is now {new}.")


@rooms.command()
@click.argument("room")
@options.home_option
@click.pass_obj
def forget(group_model: str | None, room: str, model: str | None) -> None:
    """Forget a room and all its scans."""
    from wayfix.presence.home import Home

    Home(model or group_model).forget(room)
    say(f"Forgot {room}.")
