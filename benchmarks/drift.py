"""Years of drift with no new labels, with default settings, beside the kNN baselines."""

import argparse
from time import perf_counter

import numpy as np
from peers import data_set, print_header, print_row

import wayfix
from wayfix.analysis.replay import ADAPTED, BEFORE, NEW_SURVEY, NOT_ADAPTED, PLAIN_KNN, POWED_KNN
from wayfix.core.history import History
from wayfix.reports.page import plotting
from wayfix.reports.tables import figure_text
from wayfix.reports.timeline import timeline

CONTENDERS = (ADAPTED, BEFORE, NOT_ADAPTED, PLAIN_KNN, POWED_KNN, NEW_SURVEY)
LIBRARY_SPANS = {"months 2 to 25": slice(None), "months 12 to 25": slice(10, None)}
UMINHO_SPANS = {"all nine dates": slice(None), "the last three": slice(-3, None)}
RUNS = {
    "uji-library": ("uji-library", False, LIBRARY_SPANS),
    "uminho": ("uminho", False, UMINHO_SPANS),
    "uminho-rooms": ("uminho", True, UMINHO_SPANS),
}


def adapt_over_fit(history: History) -> float:
    """Time to adapt a fresh model on the last period, when most has changed, over time to fit."""
    start = perf_counter()
    model = wayfix.fit(history.survey)
    fitted = perf_counter()
    model.adapt(history.periods[-1].traffic.without_places())
    return (perf_counter() - fitted) / (fitted - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=RUNS, action="append")
    parser.add_argument("--plots", metavar="FOLDER", help="also draw each replay there")
    arguments = parser.parse_args()
    print_header("Periods", *CONTENDERS, "Worst period / not adapted", "In radius", "adapt / fit")
    for run in arguments.only or RUNS:
        name, rooms_only, spans = RUNS[run]
        history = wayfix.read_history(data_set(name))
        history = history.rooms_only() if rooms_only else history
        result, time_ratio = wayfix.replay(history), adapt_over_fit(history)
        errors = np.array([result.series(ADAPTED), result.series(NOT_ADAPTED)])
        ratios = np.divide(*(1 - errors if rooms_only else errors))
        for label, span in spans.items():
            print_row(
                f"{run}, {label}",
                *(figure_text(result.measure, result.mean(c, periods=span)) for c in CONTENDERS),
                f"{ratios[span].max():.2f}",
                figure_text("radius_rate", result.mean(ADAPTED, "radius_rate", span)),
                f"{time_ratio:.1f}",
            )
        if arguments.plots:
            with plotting():
                timeline(result).savefig(f"{arguments.plots}/{run}.png", dpi=110)


if __name__ == "__main__":
    main()
