"""One HTML file that needs nothing else: the frame that every report fills."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
from cycler import cycler
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from wayfix.core.atomic import replacing
from wayfix.reports.tables import Table

COLOURS = "#1f66d0", "#e07b00", "#14936b", "#9558b2", "#7b8494", "#cc3344"
BLUE, ORANGE, GREEN, PURPLE, GREY, RED = COLOURS
WIDTH_IN = 9.5  # Of a figure that fills the page.
STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#c4c9d2",
    "axes.formatter.limits": (-5, 9),  # Map coordinates in full.
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": "#eceef2",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # Names may hold dollar signs.
}


class Section(NamedTuple):
    heading: str
    text: str = ""
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    points: Sequence[str] = ()


@contextmanager
def plotting() -> Iterator[None]:
    """Figures must be both made and saved inside this."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has more fonts.
        yield


def write_page(
    path: str | os.PathLike[str],
    title: str,
    subtitle: str,
    headlines: dict[str, str],
    sections: Sequence[Section],
) -> None:
    """`headlines` maps the names of the few figures that matter most to their values."""
    environment = Environment(loader=PackageLoader("wayfix.reports", "."), autoescape=True)
    environment.filters["svg"] = _svg
    page = environment.get_template("page.html").render(
        title=title, subtitle=subtitle, headlines=headlines, sections=sections
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", dpi=130, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return text.getvalue()[text.getvalue().index("<svg") :]
