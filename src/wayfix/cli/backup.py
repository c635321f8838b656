from pathlib import Path

import click

from wayfix.cli import options
from wayfix.cli.terminal import say


@click.command()
@click.option("-o", "--output", type=options.OutputPath(), required=True, metavar="FILE")
@options.database_options
def backup(output: str, database: str) -> None:
    """Copy all that the server stores into one file, while it runs.

    \b
    Example:
      wayfix backup -o monday.db
    """
    from wayfix.server.storage.backup import back_up

    back_up(database, Path(output))
    say(f"Wrote {output}. It holds the devices' histories, so keep it private.")
