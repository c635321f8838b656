from pathlib import Path

import click

from wayfix.cli import options
from wayfix.cli.terminal import say


@click.command()
@options.output_option("FILE", "The SQLite file to write.")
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
