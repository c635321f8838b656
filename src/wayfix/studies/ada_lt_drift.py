"""Month 1 against every later month: the drift that the paper's tables leave out."""

from dataclasses import replace
from functools import partial

import numpy as np

from wayfix import methods
from wayfix.analysis.periods import read_history
from wayfix.core.arrays import blocks
from wayfix.core.history import Period
from wayfix.core.progress import Progress
from wayfix.model.model import Model
from wayfix.reports.page import Section
from wayfix.studies.results import add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, Split, each

ADAPTED_MONTHS = ("12", "20", "25")  # Adapting the default engine takes too long to do it in all.
MONTHS_PER_TABLE = 12


def drift_section(data: str, features: str, seed: int, progress: Progress) -> Section:
    history = read_history(data)
    split = Split(history.survey, [period.test for period in history.periods], seed)
    engine = split.run_engine()
    transferred = each(
        partial(_transfer, split, features, engine.fitted), history.periods, progress
    )
    ada_lt_m, tca_m, adapted_m = map(list, zip(*transferred, strict=True))
    errors_m = {
        "kNN": split.run(methods.Knn()).each("mean_m"),
        "Ada-LT IP, no target": split.run(methods.AdaLT(features=features)).each("mean_m"),
        "Ada-LT IP": ada_lt_m,
        "TCA": tca_m,
        ENGINE: engine.each("mean_m"),
        f"{ENGINE}, adapted": adapted_m,
    }
    months = [period.name for period in history.periods]
    figure, (axes,) = panels(1, 4)
    draw_lines(axes, months, errors_m, xlabel="Month", ylabel="Mean Euclidean error, m")
    return Section(
        "Month 1 against every later month",
        "The survey is month 1's training sets. A month's unlabelled target is its trn01 and "
        "the test sets of the month before. Each transfer starts again from month 1. To save time, "
        f"the default engine is adapted only in months {', '.join(ADAPTED_MONTHS)}.",
        [add_legend(figure)],
        [
            table(
                f"Months {months[span][0]} to {months[span][-1]}, mean Euclidean error in metres",
                months[span],
                {name: values[span] for name, values in errors_m.items()},
            )
            for span in blocks(len(months), MONTHS_PER_TABLE)
        ],
    )


def _transfer(split: Split, features: str, model: Model, period: Period) -> list[float]:
    """One month's mean error with Ada-LT IP, with TCA and with the adapted engine."""
    month, target = replace(split, tests=[period.test]), period.traffic.without_places()
    trials = [month.run(methods.AdaLT(features=features), target), month.run(methods.Tca(), target)]
    adapted_m = (
        month.test_model(model.adapt(target)).each("mean_m")
        if period.name in ADAPTED_MONTHS
        else [np.nan]
    )
    return [trial.each("mean_m")[0] for trial in trials] + adapted_m
