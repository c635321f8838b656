"""Labelled scans over time, cut into a survey and the periods that follow it."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from wayfix.core.arrays import ranks_within, split_rows
from wayfix.core.errors import InputError
from wayfix.core.history import History, Period
from wayfix.core.scans import Scans
from wayfix.core.visits import deal, stretch_ids
from wayfix.formats.datasets import Dataset, open_dataset
from wayfix.formats.reading import read, split_part

PERIOD_UNITS = {"day": "D", "week": "D", "month": "M", "year": "Y"}
MAX_PERIODS = 60
UMINHO_SURVEY, UMINHO_UNLABELLED_SCANS = "2019-06-11", 10


def read_history(
    source: str | os.PathLike[str], period: str | None = None, **options: Any
) -> History:
    """uji-library and uminho follow their published protocols; anything else is cut by time."""
    path, part = split_part(source, options.get("part"))
    dataset = open_dataset(path)
    if dataset and dataset.name in PROTOCOLS and not part and not period:
        if not (history := PROTOCOLS[dataset.name](dataset)).periods:
            raise InputError(f"{path} holds no period after the survey. Use the whole data set.")
        return history
    return by_time(read(source, **options), period)


def by_time(scans: Scans, period: str | None = None) -> History:
    """The first period is the survey. Each later one's visits are split into traffic and test."""
    scans = scans[scans.is_labelled & ~np.isnan(scans.time_s)]
    if not len(scans):
        raise InputError("A replay needs scans that have both a time and a position or room.")
    names, index = np.unique(
        _period_starts(scans, period or _fitting_period(scans)), return_inverse=True
    )
    if not 2 <= len(names) <= MAX_PERIODS:
        raise InputError(
            f"A replay needs 2 to {MAX_PERIODS} periods, and these scans fall into {len(names)}. "
            f"Choose another --period ({', '.join(PERIOD_UNITS)}), or give scans of other dates."
        )
    survey, *later = (scans[rows] for rows in split_rows(index))
    periods = []
    for name, own in zip(names[1:], later, strict=True):
        is_test = deal(stretch_ids(own), own.spot_ids(), 2, np.random.default_rng(0)) == 0
        periods.append(Period(str(name), own[~is_test], own[~is_test], own[is_test]))
    return History(survey, periods)


def _period_starts(scans: Scans, period: str) -> Any:
    if period not in PERIOD_UNITS:
        raise InputError(f"There is no period {period!r}; choose from {', '.join(PERIOD_UNITS)}.")
    days = (scans.time_s // 86_400).astype(np.int64)
    if period == "week":  # Day 0 was a Thursday, and weeks start on Monday.
        return (days - (days + 3) % 7).astype("datetime64[D]")
    return days.astype("datetime64[D]").astype(f"datetime64[{PERIOD_UNITS[period]}]")


def _fitting_period(scans: Scans) -> str:
    """The shortest that gives a readable plot."""
    return next(
        (p for p in PERIOD_UNITS if len(np.unique(_period_starts(scans, p))) <= MAX_PERIODS / 2),
        "year",
    )


def _uji_library(dataset: Dataset) -> History:
    months = sorted({part[:2] for part in dataset.parts})
    tests = [dataset.read(f"{month}/tst0[1-5]") for month in months]
    periods = []
    for month, previous, test in zip(months[1:], tests, tests[1:], strict=False):
        new_survey = dataset.read(f"{month}/trn01")
        periods.append(
            Period(month.lstrip("0"), Scans.concat([previous, new_survey]), new_survey, test)
        )
    return History(dataset.read(f"{months[0]}/trn"), periods, dataset.credit)


def _uminho(dataset: Dataset) -> History:
    periods = []
    for date in (part for part in dataset.parts if part > UMINHO_SURVEY):
        scans = dataset.read(date)
        first = ranks_within(scans.spot_ids(), scans.time_s) < UMINHO_UNLABELLED_SCANS
        periods.append(Period(date, scans[first], scans[first], scans[~first]))
    return History(dataset.read(UMINHO_SURVEY), periods, dataset.credit)


PROTOCOLS: dict[str, Callable[[Dataset], History]] = {
    "uji-library": _uji_library,
    "uminho": _uminho,
}
