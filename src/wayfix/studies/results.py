"""What a study found, as a page and as CSV files."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wayfix.core.atomic import replacing
from wayfix.formats.cells import escape_formula
from wayfix.reports.page import COLOURS, WIDTH_IN, Section, plotting, write_page
from wayfix.reports.tables import Table
from wayfix.studies.trials import ENGINE

PUBLISHED = tomllib.loads((files(__package__) / "published.toml").read_text("utf-8"))
LINE_COLOURS = (*COLOURS, "#1fb5c9", "#8c6239")


class Study(NamedTuple):
    title: str
    subtitle: str
    headlines: dict[str, str]
    sections: list[Section]

    @property
    def tables(self) -> list[Table]:
        return [table for section in self.sections for table in section.tables]

    def write_report(self, path: str) -> None:
        with plotting():
            write_page(path, *self)

    def write_tables(self, folder: Path) -> None:
        """One CSV file per table, numbered in the order of the page."""
        for number, table in enumerate(self.tables, 1):
            name = "-".join(re.findall(r"[a-z0-9]+", table.title.lower())[:7])
            text = io.StringIO()
            csv.writer(text).writerows(map(escape_formula, r) for r in [table.header, *table.rows])
            with replacing(folder / f"{number:02}-{name}.csv") as file:
                file.write(text.getvalue().encode())


def table(title: str, header: Iterable[object], rows: Mapping[str, Iterable[Any]]) -> Table:
    """Rows by name. A cell that is None, NaN or missing at the end stays empty."""
    names = ["", *map(str, header)]
    cells = ([name, *map(_text, row)] for name, row in rows.items())
    return Table(title, names, [row + [""] * (len(names) - len(row)) for row in cells])


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def panels(
    count: int, height: float = 3.2, *, same_scale: bool = False
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(WIDTH_IN, height))
    return figure, list(figure.subplots(1, count, sharey=same_scale, squeeze=False)[0])


def draw_lines(axes: Axes, x: Any, lines: Mapping[str, Any], **labels: str) -> None:
    """Named lines, the default engine's in black. `labels` are the title, xlabel and ylabel."""
    for index, (name, values) in enumerate(lines.items()):
        colour = "black" if name.startswith(ENGINE) else LINE_COLOURS[index % len(LINE_COLOURS)]
        style = "--" if name == ENGINE else "-"
        axes.plot(x, values, style, marker="." * (len(x) < 30), color=colour, label=name)
    axes.set(**labels)


def add_legend(figure: Figure) -> Figure:
    """Of the first panel, under them all."""
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=min(len(names), 4))
    return figure
