"""Month 1 against every later month: the drift that the paper's tables leave out."""

from dataclasses import replace

import numpy as np

from wayfix import methods
from wayfix.analysis.periods import read_history
from wayfix.core.arrays import blocks
from wayfix.core.progress import Progress
from wayfix.reports.page import Section
from wayfix.studies.results import add_legend, draw_lines, panels, table
from wayfix.studies.trials import ENGINE, Split

ADAPTED_MONTHS = ("12", "20", "25")  # Adapting the default engine takes too long to do it in all.
MONTHS_PER_TABLE = 12


def drift_section(data: str, features: str, seed: int, progress: Progress) -> Section:
    history = read_history(data)
    split = Split(history.survey, [period.test for period in history.periods], seed)
    engine = split.run_engine()
    errors_m = {
        "kNN": split.run(methods.Knn()).each("mean_m"),
        "Ada-LT IP, no target": split.run(methods.AdaLT(features=features)).each("mean_m"),
        "Ada-LT IP": [],
        "TCA": [],
        ENGINE: engine.each("mean_m"),
        f"{ENGINE}, adapted": [],
    }
    for period in history.periods:
        month, target = replace(split, tests=[period.test]), period.traffic.without_places()
        errors_m["Ada-LT IP"] += month.run(methods.AdaLT(features=features), target).each("mean_m")
        errors_m["TCA"] += month.run(methods.Tca(), target).each("mean_m")
        errors_m[f"{ENGINE}, adapted"] += (
            month.test_model(engine.fitted.adapt(target)).each("mean_m")
            if period.name in ADAPTED_MONTHS
            else [np.nan]
        )
        progress(1 / len(history.periods))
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
