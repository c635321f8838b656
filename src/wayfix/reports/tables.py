"""Results as tables of text, for the terminal and for pages alike."""

from collections.abc import Mapping
from typing import NamedTuple

from wayfix.analysis.evaluation import Evaluation, Scores
from wayfix.analysis.replay import (
    ADAPTED,
    BEFORE,
    NEW_SURVEY,
    NOT_ADAPTED,
    PLAIN_KNN,
    POWED_KNN,
    Replay,
)

HEADINGS = {
    "scans": "Scans",
    "mean_m": "Mean",
    "median_m": "Median",
    "p75_m": "75%",
    "p95_m": "95%",
    "manhattan_m": "|dx|+|dy|",
    "floor_rate": "Floor",
    "building_rate": "Building",
    "room_rate": "Room",
    "radius_rate": "In radius",
    "unknown_rate": "Unknown",
}


class Table(NamedTuple):
    """The first column names the rows."""

    title: str
    header: list[str]
    rows: list[list[str]]


def figure_text(name: str, value: float | None) -> str:
    """A score, in the unit that its name ends in."""
    if value is None:
        return ""
    if name.endswith("_m"):
        return f"{value:.2f}"
    return f"{value:.1%}" if name.endswith("_rate") else f"{value:,}"


def score_table(title: str, rows: Mapping[str, Scores]) -> Table:
    """Leaves out the scores that no row has."""
    names = [name for name in HEADINGS if any(getattr(s, name) is not None for s in rows.values())]
    return Table(
        title + ", errors in metres" * ("mean_m" in names),
        ["", *(HEADINGS[name] for name in names)],
        [
            [label, *(figure_text(name, getattr(s, name)) for name in names)]
            for label, s in rows.items()
        ],
    )


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    groups = {"By floor": evaluation.by_floor, "By device": evaluation.by_device}
    return [
        score_table("Overall", {"all scans": evaluation.overall}),
        *(score_table(title, rows) for title, rows in groups.items() if len(rows) > 1),
    ]


def contender_name(replay: Replay, contender: str) -> str:
    if contender == ADAPTED:
        return replay.method
    return f"{replay.method}, {contender}" if contender == NOT_ADAPTED else contender


def replay_table(replay: Replay) -> Table:
    columns = [
        (name, replay.measure)
        for name in (ADAPTED, BEFORE, NOT_ADAPTED, PLAIN_KNN, POWED_KNN, NEW_SURVEY)
    ]
    header = ["", replay.method, *(name for name, _ in columns[1:])]
    if replay.measure == "mean_m":
        columns.append((ADAPTED, "radius_rate"))
        header.append("in radius")
    spans = [(step.period, slice(i, i + 1)) for i, step in enumerate(replay.steps)]
    rows = [
        [label, *(figure_text(score, replay.mean(name, score, span)) for name, score in columns)]
        for label, span in [*spans, ("all", slice(None))]
    ]
    return Table(
        "Mean error in metres" if replay.measure == "mean_m" else "Right room", header, rows
    )
