"""The page, section by section."""

import os
from collections.abc import Iterator
from itertools import islice

import numpy as np

from wayfix.analysis.diagnostics import Inspection
from wayfix.analysis.diagnostics.comparison import Comparison
from wayfix.analysis.diagnostics.floors import Floor, loudest_floors
from wayfix.core.arrays import Floats
from wayfix.core.names import natural_order, printable
from wayfix.reports.inspection import charts, maps, tables
from wayfix.reports.page import Section, plotting, write_page

N_LARGE_MAPS, N_BOXES, N_HISTOGRAMS = 12, 40, 8
MAX_SMALL_MAPS, MAX_FLOORS = 2000, 24
HEADLINES = {"scans": "Scans", "spots": "Spots", "access_points": "Access points"}


def write_report(inspection: Inspection, path: str | os.PathLike[str], subtitle: str = "") -> None:
    headlines = {"Findings": str(len(inspection.findings))}
    headlines |= {heading: f"{inspection.summary[name]:,}" for name, heading in HEADLINES.items()}
    with plotting():
        write_page(path, "Survey inspection", subtitle, headlines, list(sections(inspection)))


def sections(inspection: Inspection) -> Iterator[Section]:
    for finding in inspection.findings:
        text = f"{finding.meaning} What to do: {finding.cure}"
        yield Section(finding.heading, text, points=list(map(printable, finding.examples())))
    if not inspection.findings:
        yield Section("Findings", tables.NOTHING_FOUND)
    ap_ids = [row["ap"] for row in inspection.access_points]
    loudest = loudest_floors([floor for floor in inspection.floors if floor.places.measured.any()])
    mapped = [(ap, loudest[ap]) for ap in ap_ids if ap in loudest]
    yield _signal_maps(inspection, dict(mapped[:N_LARGE_MAPS]), len(mapped))
    yield _bound(inspection)
    if inspection.comparison:
        yield _comparison(inspection.comparison)
    yield _distributions(inspection, ap_ids)
    yield _correlation(inspection)
    yield Section(
        "Balance of labels",
        "Evenness is 1 when all have as many scans, and near 0 when one has nearly all.",
        [charts.scans_per_spot(np.bincount(inspection.survey.spot_ids()))],
        [tables.survey_table(inspection)],
    )
    if rest := mapped[N_LARGE_MAPS : N_LARGE_MAPS + MAX_SMALL_MAPS]:
        rest.sort(key=lambda entry: natural_order(entry[0]))
        yield Section(
            f"Signal maps of {len(rest):,} more access points",
            "In order of name, which the browser's search will find.",
            [maps.level_key(), maps.signal_sheet(dict(rest), n_columns=8)],
        )


def _signal_maps(
    inspection: Inspection, large: dict[str, tuple[Floor, Floats]], n_mapped: int
) -> Section:
    text, figures = "Grey is out of range.", [maps.level_key()]
    if large:
        text += " Each access point is drawn on the floor where it is loudest."
        figures.append(maps.signal_sheet(large, n_columns=4))
    if n_mapped > len(large):
        text += " These are the most often heard; the others are at the end of the page."
    if not inspection.survey.has_position.all():
        text += (
            f" Rooms without positions are rows of a grid: up to {maps.MAX_ROOMS} of them, "
            f"by the {N_BOXES} most often heard access points."
        )
        ap_ids = [row["ap"] for row in inspection.access_points[:N_BOXES]]
        figures.append(maps.room_grid(inspection.floors, ap_ids))
    return Section("Signal maps", text, figures)


def _bound(inspection: Inspection) -> Section:
    heading = "Cramér-Rao bound, and where to add an access point"
    bounds = ((floor.name, floor.bound) for floor in inspection.floors if floor.bound)
    if not (drawn := dict(islice(bounds, MAX_FLOORS))):
        return Section(
            heading,
            "This needs a floor with six or more surveyed positions that hear one access point.",
        )
    return Section(
        heading,
        "The least root mean square error of an unbiased fix from one scan, estimated from the "
        "slopes of the surveyed levels. It shows where the signals say least; a method that "
        "leans towards surveyed spots can do better. One more access point would help most at "
        "the star.",
        [maps.bound_maps(drawn)],
        [tables.bound_table(inspection)],
    )


def _comparison(comparison: Comparison) -> Section:
    heading = "The survey against the later scans"
    if not comparison.access_points:
        return Section(heading, "They heard no access point in common at any surveyed spot.")
    rows = sorted(
        comparison.access_points,
        key=lambda row: (row["wilcoxon_p"] is None, -abs(row["shift_db"])),
    )
    samples = {row["ap"]: list(comparison.levels_dbm[row["ap"]]) for row in rows[:N_HISTOGRAMS]}
    return Section(
        heading,
        f"Compared at the {comparison.n_spots:,} spots that both reached, with one mean level per "
        "spot where both heard the access point. The most changed come first.",
        [charts.histograms(samples, ["survey", "later"])],
        [
            tables.rejection_table(rows),
            tables.row_table("By access point", "ap", tables.COMPARISON_COLUMNS, rows),
        ],
    )


def _distributions(inspection: Inspection, ap_ids: list[str]) -> Section:
    rows, levels_dbm = inspection.access_points, inspection.levels_dbm
    return Section(
        "Levels",
        "Each visit counts once, since its scans are near copies. A q-value is a p-value "
        "corrected for testing many access points. Levels over a whole site are seldom normal, "
        "so these tests describe the signals and are no cause for alarm.",
        [
            charts.mean_levels(rows),
            charts.box_plots({ap: levels_dbm[ap] for ap in ap_ids[:N_BOXES]}),
            charts.histograms({ap: [levels_dbm[ap]] for ap in ap_ids[:N_HISTOGRAMS]}),
        ],
        [
            tables.rejection_table(rows),
            tables.row_table("The most often heard", "ap", tables.ACCESS_POINT_COLUMNS, rows),
        ],
    )


def _correlation(inspection: Inspection) -> Section:
    pairs = inspection.covariation.pairs()
    table = tables.row_table("Closely correlated pairs", "first", tables.PAIR_COLUMNS, pairs)
    return Section(
        "Correlation",
        "Between the most often heard access points. Those that rise and fall together, such as "
        "the networks of one router, add little to each other.",
        [charts.matrices(inspection.covariation, tables.MAX_ROWS)],
        [table] if pairs else [],
    )
