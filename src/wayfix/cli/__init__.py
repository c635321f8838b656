"""The `wayfix` command: one module per subcommand, and the one error boundary."""

import logging
import sys
from importlib import import_module

import click

from wayfix.core.errors import InputError, notes
from wayfix.core.names import printable

COMMANDS = (
    "demo",
    "fit",
    "locate",
    "adapt",
    "evaluate",
    "replay",
    "inspect",
    "study",
    "convert",
    "scan",
    "learn",
    "where",
    "rooms",
    "serve",
    "token",
    "backup",
    "restore",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"wayfix.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of our output has left.
        except OSError as error:
            raise click.ClickException(
                f"{error.filename or 'Output'}: {error.strerror or error}."
            ) from error
        except MemoryError as error:
            raise click.ClickException(
                "Out of memory. Split the input into smaller files."
            ) from error


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"Note: {printable(record.getMessage())}", file=sys.stderr)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="wayfix")
def main() -> None:
    """Tell where a device is indoors from the Wi-Fi signals it hears.

    \b
    Start with:
      wayfix demo
    """
    notes.handlers = [_Notes()]
