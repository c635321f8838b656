"""The Cramér-Rao bound of Gidey et al. (2022), on a simulated floor."""

from matplotlib.figure import Figure

from wayfix.analysis.bounds import efficiency, estimator_trials, mean_variance_bound, sweeps
from wayfix.analysis.bounds.simulation import (
    FLOOR_M,
    LAW,
    N_APS,
    N_LAYOUTS,
    N_TRIALS,
    NOISE_DB,
    Sweep,
    Trial,
)
from wayfix.reports.page import Section
from wayfix.reports.tables import Table
from wayfix.studies.results import panels, table


def bound_section(seed: int) -> Section:
    """The bound by number of access points, noise and path loss, and beside two estimators."""
    swept = sweeps(seed)
    return Section(
        "Cramér-Rao bound (simulated)",
        "The least root mean square error of an unbiased fix from one scan, over "
        f"{N_LAYOUTS} random layouts of a simulated open floor of {FLOOR_M[0]:g} by "
        f"{FLOOR_M[1]:g} m. Unless varied, there are {N_APS} access points, {NOISE_DB:g} dB of "
        f"noise and a path-loss exponent of {LAW.exponent:g}. A higher exponent steepens the "
        "slopes, but puts far access points out of range.",
        [_sweep_figure(swept)],
        [*map(_sweep_table, swept), _trial_table(estimator_trials(seed)), _closed_form_table()],
    )


def _sweep_figure(swept: list[Sweep]) -> Figure:
    figure, every = panels(len(swept), 3, same_scale=True)
    for axes, sweep in zip(every, swept, strict=True):
        axes.plot(sweep.values, sweep.median_m, "o-", label="median point")
        axes.plot(sweep.values, sweep.p90_m, "o--", label="90% of points")
        axes.set_xlabel(sweep.setting)
    figure.axes[0].set(ylabel="Bound (m)", ylim=(0, None))
    figure.axes[0].legend()
    return figure


def _sweep_table(sweep: Sweep) -> Table:
    rows = {"Median point": sweep.median_m, "90% of points": sweep.p90_m}
    header = (f"{value:g}" for value in sweep.values)
    return table(f"{sweep.setting}: simulated bound in metres", header, rows)


def _trial_table(trials: list[Trial]) -> Table:
    rows = []
    for name, field in (("Unbiased lateration", "lateration"), ("Maximum likelihood", "likeliest")):
        for trial in trials:
            parts = getattr(trial, field)
            figures = (trial.bound_m2, *parts, efficiency(trial.bound_m2, parts.variance))
            rows.append([name, f"{trial.noise_db:g}", *(f"{value:.3f}" for value in figures)])
    return Table(
        f"Estimators against the bound: {N_TRIALS:,} simulated scans at one spot",
        ["", "Noise (dB)", "Bound (m²)", "Variance (m²)", "Squared bias (m²)", "Efficiency"],
        rows,
    )


def _closed_form_table() -> Table:
    counts = (1, 2, 5, 10, 20)
    return Table(
        f"The paper's closed form: variance {NOISE_DB**2:g} over K M n, at K = 1 point",
        ["", *(f"n = {n_scans}" for n_scans in counts)],
        [
            [f"M = {m}", *(f"{mean_variance_bound(NOISE_DB, 1, m, n):.3f}" for n in counts)]
            for m in (3, 6, 9, 12)
        ],
    )
