"""Time and memory with all features and with the heard ones: Hailu et al. (2024), Figure 15."""

import tracemalloc
from typing import Any

import numpy as np

from wayfix import methods
from wayfix.methods.system import baseline
from wayfix.reports.page import Section
from wayfix.studies.ada_lt_month import HYBRID, Month
from wayfix.studies.results import add_legend, panels, table
from wayfix.studies.trials import ENGINE, LABELS, Split


def cost_section(month: Month) -> Section:
    splits = [month.original, month.original.on_columns(~np.isnan(month.original.source).all(0))]
    kinds = [f"{len(split.ap_ids)} features" for split in splits]
    systems = {label: baseline(name) for name, label in LABELS.items()}
    systems[HYBRID] = methods.AdaLT(features=month.order)
    costs = np.array([[_costs(split, system) for split in splits] for system in systems.values()])
    measures = ("Fit, ms", "Predict, ms", "Memory, MB")
    figure, axes = panels(3, 3.6)
    for panel, measure, values in zip(axes, measures, costs.T, strict=True):
        for shift, kind, widths in zip((-0.2, 0.2), kinds, values, strict=True):
            panel.barh(np.arange(len(systems)) + shift, widths, 0.4, label=kind)
        panel.set(title=measure, yticks=[], ylim=(len(systems) - 0.5, -0.5))
    axes[0].set_yticks(range(len(systems)), list(systems))
    engine = month.last_rows[ENGINE]
    rows = {label: list(cost.T.ravel()) for label, cost in zip(systems, costs, strict=True)}
    rows[ENGINE] = [None, 1000 * engine.fit_s, None, 1000 * engine.predict_s]
    return Section(
        "Time and memory (Figure 15)",
        "Month 1: processor time to fit, and to locate all five test sets. Memory is the peak of "
        "what Python and NumPy allocate meanwhile.",
        [add_legend(figure)],
        [table("Time and memory", [f"{m}, {kind}" for m in measures for kind in kinds], rows)],
    )


def _costs(split: Split, system: Any) -> list[float]:
    trial = split.run(system)
    tracemalloc.start()  # It slows the work down, so time is measured without it.
    split.run(system)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [1000 * trial.fit_s, 1000 * trial.predict_s, peak_bytes / 1e6]
