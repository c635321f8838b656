"""Arguments that several commands share."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


class OutputPath(click.Path):
    """Refuses a place that cannot be written before the work is done, not after."""

    def __init__(self, *, allow_dash: bool = False) -> None:
        super().__init__(dir_okay=False, writable=True, allow_dash=allow_dash)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-" and not self.allow_dash:
            self.fail("name a file; this cannot go to standard output.", param, ctx)
        if not Path(value).parent.is_dir():
            self.fail(f"there is no folder {Path(value).parent}.", param, ctx)
        return super().convert(value, param, ctx)


def output_option(
    metavar: str, text: str, *, allow_dash: bool = False
) -> Callable[[Command], Command]:
    kind = OutputPath(allow_dash=allow_dash)
    return click.option("-o", "--output", type=kind, metavar=metavar, required=True, help=text)


def refuse_overwriting(output: str | None, inputs: Iterable[str]) -> None:
    """A slip of the hand must not cost anyone their survey."""
    if output and Path(output).is_file():
        for source in inputs:
            if any(
                Path(p).exists() and Path(p).samefile(output)
                for p in (source, source.rpartition(":")[0])
            ):
                raise click.ClickException(f"{output} is also an input. Write to another file.")


def reading_options(command: Command) -> Command:
    """The keyword options of `wayfix.read`."""
    for option in (
        click.option(
            "--unit", metavar="UNIT", help="dbm (default), percent, percent-nmcli or unsigned."
        ),
        click.option("--not-heard", type=float, help="A number that means not heard, besides 100."),
        click.option("--part", help="A part of a data set, or a sheet. Also as PATH:PART."),
    ):
        command = option(command)
    return command


def method_options(command: Command) -> Command:
    """The `method` and `settings` of `wayfix.fit`."""
    for option in (
        click.option(
            "--set",
            "settings",
            metavar="KEY=VALUE",
            multiple=True,
            callback=_settings,
            help="A setting of the method, such as k=5. Repeatable.",
        ),
        click.option(
            "--method",
            metavar="NAME",
            default="wayfix",
            help="wayfix (default), knn, powed-knn, or another of the manual's.",
        ),
    ):
        command = option(command)
    return command


def _settings(ctx: click.Context, param: click.Parameter, pairs: Iterable[str]) -> dict[str, Any]:
    settings = {}
    for key, equals, text in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"write {key}=VALUE.")
        try:
            settings[key] = json.loads(text)
        except ValueError:
            settings[key] = text
    return settings


seed_option = click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    default=0,
    help="The same seed gives the same result.",
)
ignore_option = click.option(
    "--ignore", metavar="AP", multiple=True, help="Never use this access point. Repeatable."
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Work on a Dask cluster, such as tcp://10.0.0.5:8786."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
report_option = click.option(
    "--report", type=OutputPath(), metavar="HTML", help="Also write an offline HTML report."
)
from_option = click.option(
    "--from",
    "sources",
    metavar="FILE",
    multiple=True,
    help="Read a scanner's saved output; - is standard input. Repeatable.",
)
home_option = click.option(
    "--model", metavar="MODEL", help="Use this model file, not the one in your data folder."
)


def database_options(command: Command) -> Command:
    """`--data` and `--database`, which reach the command as one URL, `database`."""

    def as_url(ctx: click.Context, param: click.Parameter, url: str | None) -> str:
        from platformdirs import user_data_path

        from wayfix.server.storage.database import FILE_NAME, sqlite_url

        folder = ctx.meta["data"] or user_data_path("wayfix", appauthor=False) / "server"
        return url or sqlite_url(Path(folder, FILE_NAME))

    for option in (
        click.option(
            "--database",
            metavar="URL",
            envvar="WAYFIX_DATABASE",
            callback=as_url,
            help="Use PostgreSQL: postgresql://USER@HOST/NAME. Also as WAYFIX_DATABASE.",
        ),
        click.option(
            "--data",
            metavar="DIR",
            envvar="WAYFIX_DATA",
            type=click.Path(file_okay=False),
            is_eager=True,
            expose_value=False,
            callback=lambda ctx, _, folder: ctx.meta.update(data=folder),
            help="The SQLite database's folder, if not in your data folder. Also as WAYFIX_DATA.",
        ),
    ):
        command = option(command)
    return command
