"""Years of drift with no new labels, with default settings, beside the kNN baselines."""

from time import perf_counter

import numpy as np
from peers import data_set, over_seeds, print_header, print_row, seeded_parser

import wayfix
from wayfix.analysis.replay import (
    ADAPTED,
    BEFORE,
    NEW_SURVEY,
    NOT_ADAPTED,
    PLAIN_KNN,
    POWED_KNN,
    Replay,
    Step,
)
from wayfix.core.history import History
from wayfix.reports.page import plotting
from wayfix.reports.timeline import timeline

OURS, BASELINES = (ADAPTED, BEFORE, NOT_ADAPTED), (PLAIN_KNN, POWED_KNN, NEW_SURVEY)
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


def without_baselines(history: History, seed: int) -> Replay:
    first = model = wayfix.fit(history.survey, seed=seed)
    steps = []
    for period in history.periods:
        before, model = model, model.adapt(period.traffic.without_places())
        evaluations = [wayfix.evaluate(m, period.test) for m in (model, before, first)]
        steps.append(Step(period.name, dict(zip(OURS, evaluations, strict=True)), model.changes))
    return Replay(model.method, history, steps)


def worst_ratio(result: Replay, span: slice) -> float:
    """The adapted model's error, or wrong answers, over the unadapted one's in any period."""
    scores = np.array([result.series(ADAPTED), result.series(NOT_ADAPTED)])
    return np.divide(*(scores if result.measure == "mean_m" else 1 - scores))[span].max()


def figures(results: list[Replay], span: slice) -> list[str]:
    in_metres = results[0].measure == "mean_m"
    form = "{:.2f} m" if in_metres else "{:.1%}"
    held = [r.mean(ADAPTED, "radius_rate", span) for r in results]
    return [
        *(over_seeds([r.mean(name, periods=span) for r in results], form) for name in OURS),
        *(form.format(results[0].mean(name, periods=span)) for name in BASELINES),
        over_seeds([worst_ratio(r, span) for r in results], "{:.2f}"),
        over_seeds(held, "{:.1%}") if in_metres else "",
    ]


def main() -> None:
    parser = seeded_parser(__doc__)
    parser.add_argument("--only", choices=RUNS, action="append")
    parser.add_argument("--plots", metavar="FOLDER", help="also draw each replay there")
    arguments = parser.parse_args()
    first_seed, *other_seeds = arguments.seeds
    print_header(
        "Periods", *OURS, *BASELINES, "Worst period / not adapted", "In radius", "adapt / fit"
    )
    for run in arguments.only or RUNS:
        name, rooms_only, spans = RUNS[run]
        history = wayfix.read_history(data_set(name))
        history = history.rooms_only() if rooms_only else history
        results = [wayfix.replay(history, seed=first_seed)]
        results += [without_baselines(history, seed) for seed in other_seeds]
        time_ratio = adapt_over_fit(history)
        for label, span in spans.items():
            print_row(f"{run}, {label}", *figures(results, span), f"{time_ratio:.1f}")
        if arguments.plots:
            with plotting():
                timeline(results[0]).savefig(f"{arguments.plots}/{run}.png", dpi=110)


if __name__ == "__main__":
    main()
