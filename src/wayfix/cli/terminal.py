"""Progress bars on standard error, and results on standard output."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from wayfix.core.names import printable
from wayfix.core.progress import Progress, silent

if TYPE_CHECKING:
    from wayfix.reports.tables import Table


@contextmanager
def progress_bar(label: str, *, is_long: bool = True) -> Iterator[Progress]:
    if not (is_long and sys.stderr.isatty()):
        yield silent
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=1)
        yield lambda fraction: bar.advance(task, fraction)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def local_time(time_s: float) -> str:
    return datetime.fromtimestamp(time_s).astimezone().isoformat(timespec="seconds")


def place_in_words(fields: Mapping[str, Any]) -> str:
    forms = {
        "room": "{}",
        "building": "{}",
        "floor": "floor {}",
        "x": "x {:.1f} m",
        "y": "y {:.1f} m",
        "radius": "within {:.1f} m",
    }
    return ", ".join(f.format(fields[n]) for n, f in forms.items() if fields.get(n) is not None)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def print_table(table: Table) -> None:
    from rich.cells import cell_len

    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    click.secho(table.title, bold=True)
    for name, *cells in rows:
        padded = (
            " " * (width - cell_len(cell)) + cell
            for cell, width in zip(cells, widths[1:], strict=True)
        )
        click.echo("  ".join([name + " " * (widths[0] - cell_len(name)), *padded]).rstrip())
    click.echo()
