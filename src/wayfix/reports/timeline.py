"""The report of `replay`: accuracy over time, with the access points' comings and goings."""

import os

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from wayfix.analysis.replay import ADAPTED, NEW_SURVEY, NOT_ADAPTED, PLAIN_KNN, POWED_KNN, Replay
from wayfix.core.arrays import Ints
from wayfix.drift.changes import HEADINGS
from wayfix.reports import accuracy
from wayfix.reports.page import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    WIDTH_IN,
    Section,
    plotting,
    write_page,
)
from wayfix.reports.tables import Table, contender_name, figure_text, replay_table

LINES = {
    ADAPTED: (BLUE, "-", 2.6),
    NOT_ADAPTED: (BLUE, ":", 1.6),
    PLAIN_KNN: (ORANGE, "-", 1.4),
    POWED_KNN: (PURPLE, "-", 1.4),
    NEW_SURVEY: (GREY, "--", 1.4),
}


def write_report(replay: Replay, path: str | os.PathLike[str], subtitle: str = "") -> None:
    last, unit = replay.steps[-1], " m" * (replay.measure == "mean_m")
    headlines = {
        contender_name(replay, name): figure_text(replay.measure, replay.mean(name)) + unit
        for name in LINES
    }
    credit = f". Data: {replay.history.credit}" * bool(replay.history.credit)
    rows = [
        [s.period, *(str(len(getattr(s.changes, kind)) or "") for kind in HEADINGS)]
        for s in replay.steps
    ]
    changes = Table("Access points", ["", *map(str.capitalize, HEADINGS)], rows)
    with plotting():
        finale = accuracy.sections(
            {contender_name(replay, n): last.evaluations[n] for n in (ADAPTED, PLAIN_KNN)}
        )
        sections = [
            Section(
                "Over time",
                "The figures above are over all periods.",
                [timeline(replay)],
                [replay_table(replay)],
            ),
            Section("What the updates found", tables=[changes]),
            *(section._replace(heading=f"{section.heading}, last period") for section in finale),
        ]
        write_page(path, "Accuracy without a new survey", subtitle + credit, headlines, sections)


def timeline(replay: Replay) -> Figure:
    figure = Figure((WIDTH_IN, 5))
    top, bottom = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    for name, (colour, style, width) in LINES.items():
        label, order = contender_name(replay, name), 3 if name == ADAPTED else 2
        top.plot(
            replay.series(name),
            style,
            color=colour,
            linewidth=width,
            marker=".",
            markersize=2.5 * width,
            label=label,
            zorder=order,
        )
    if replay.measure == "mean_m":
        top.set(ylabel="Mean error (m)", ylim=(0, None))
    else:
        top.set(ylabel="Right room", ylim=(0, 1.02))
        top.yaxis.set_major_formatter(PercentFormatter(1))
    top.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(LINES))
    _draw_changes(bottom, replay)
    names = [step.period for step in replay.steps]
    slanted = sum(map(len, names)) > 70
    bottom.set_xticks(
        range(len(names)), names, rotation=35 * slanted, ha="right" if slanted else "center"
    )
    bottom.set_xlabel("Period")
    return figure


def _draw_changes(axes: Axes, replay: Replay) -> None:
    def count(*kinds: str) -> Ints:
        return np.array(
            [sum(len(getattr(s.changes, kind)) for kind in kinds) for s in replay.steps]
        )

    periods, came = range(len(replay.steps)), count("new", "back")
    axes.bar(periods, came, 0.6, color=GREEN, label="new or back")
    axes.bar(
        periods,
        count("renamed", "moved", "shifted"),
        0.6,
        came,
        color=GREY,
        label="renamed, moved or shifted",
    )
    axes.bar(periods, -count("gone"), 0.6, color=RED, label="gone")
    axes.set_ylabel("Access points")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):.0f}")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
