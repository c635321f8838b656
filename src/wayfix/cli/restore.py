from pathlib import Path

import click

from wayfix.cli import options
from wayfix.cli.terminal import say


@click.command()
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.database_options
def restore(backup: Path, database: str) -> None:
    """Fill an empty database from a backup. This also moves a server to PostgreSQL.

    \b
    Example:
      wayfix restore monday.db --database postgresql://wayfix@localhost/wayfix
    """
    from wayfix.server.storage import backup as backups

    backups.restore(backup, database)
    say("Restored.")
