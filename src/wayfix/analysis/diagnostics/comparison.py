"""A survey against later scans, compared only where both were taken."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wayfix.analysis.diagnostics.findings import Finding, Item
from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.analysis.diagnostics.statistics import (
    FEWEST_VALUES,
    Row,
    corrected,
    paired_test,
    two_sample_tests,
)
from wayfix.core.arrays import Floats, Ints, first_rows, group_ids, split_rows
from wayfix.core.errors import InputError
from wayfix.core.places import nearest, stack
from wayfix.core.scans import Scans
from wayfix.drift.changes import Changes
from wayfix.model.model import Model, fit

METHOD = "powed-knn"  # Needs no training, and the verdicts on access points do not depend on it.
MATCH_M = 4.0  # A later scan further than this from every surveyed spot is compared with none.
LOCATED_PER_SPOT, LEAST_LOCATED = 5, 5000
UNCENSORED_DBM = -78.0  # Of fainter levels only the upper ones are heard, which hides a shift.
SITE_SHIFT_DB = 4.0
STRANGE_SHARE = 0.1
ADAPT = "Run `wayfix adapt` with the later scans."


@dataclass(frozen=True, eq=False)
class Comparison:
    """`levels_dbm` maps an access point to its (2, n) means before and after, at n shared spots.

    `shift_db` is the median change over all access points; NaN if too little is shared.
    """

    changes: Changes
    n_spots: int
    shift_db: float
    levels_dbm: dict[str, Floats]
    access_points: list[Row]

    @classmethod
    def of(cls, survey: Scans, later: Scans) -> Comparison:
        later = later[later.n_heard > 0]
        if not len(later):
            raise InputError("None of the later scans heard an access point.")
        model = fit(survey, method=METHOD).adapt(later.without_places())
        spot_of_scan = survey.spot_ids()
        at = _spots_of(later, survey[first_rows(spot_of_scan)], model)
        before = Pooled.of(survey, spot_of_scan)
        after = Pooled.of(later[at >= 0].on_aps(survey.ap_ids), at[at >= 0])
        _, ours, theirs = np.intersect1d(before.keys, after.keys, return_indices=True)
        pairs_dbm = np.stack([before.mean_dbm[ours], after.mean_dbm[theirs]])
        levels_dbm = {
            survey.ap_ids[ap]: pairs_dbm[:, cells]
            for ap, cells in enumerate(split_rows(before.ap[ours]))
            if len(cells)
        }
        clear_dbm = pairs_dbm[:, pairs_dbm.mean(axis=0) >= UNCENSORED_DBM]
        return cls(
            model.changes,
            len(np.unique(at[at >= 0])),
            _shift_db(clear_dbm) if clear_dbm.shape[1] >= FEWEST_VALUES else np.nan,
            levels_dbm,
            corrected([_row(ap, both_dbm) for ap, both_dbm in levels_dbm.items()]),
        )

    def findings(self) -> Iterator[Finding]:
        changes = self.changes

        def items(aps: list[str]) -> list[Item]:
            return [Item(ap, changes.evidence[ap]) for ap in aps]

        yield Finding(
            "dead",
            "Access points gone since the survey",
            "Later scans were taken within their range and did not hear them.",
            f"{ADAPT} If they should be on the air, switch them on again instead.",
            items(changes.gone),
        )
        yield Finding(
            "shifted",
            "Access points whose levels have changed",
            "They were moved, or their power was changed, or they travel with someone.",
            ADAPT,
            items(changes.moved + changes.shifted + changes.travelling),
        )
        yield Finding(
            "shifted",
            "Access points new or renamed since the survey",
            "A model of the survey alone makes no use of them.",
            ADAPT,
            [Item(new, f"was {old}") for old, new in changes.renamed] + items(changes.new),
        )
        if abs(self.shift_db) >= SITE_SHIFT_DB:
            yield Finding(
                "shifted",
                "All levels have shifted",
                "A shift of every access point at once usually means another kind of phone.",
                f"Check the accuracy with that phone by `wayfix evaluate`. {ADAPT}",
                [Item("median change", f"{self.shift_db:+.1f} dB over {self.n_spots:,} spots")],
            )
        if changes.scans_elsewhere >= STRANGE_SHARE * changes.scans:
            yield Finding(
                "thin",
                "Later scans do not sound like the surveyed site",
                "They hear few of the survey's access points.",
                "If they are from this site, survey where they were taken.",
                [Item("later scans", f"{changes.scans_elsewhere:,} of {changes.scans:,}")],
            )


def _spots_of(later: Scans, spots: Scans, model: Model) -> Ints:
    """Each scan's spot by its labels or else by the model; -1 for none."""
    at = _matching_spots(spots, later)
    # Locating one costs as much as the survey is large, and a spot's mean needs only a few.
    untold = np.random.default_rng(0).permutation(np.flatnonzero(at < 0))
    rows = np.sort(untold[: max(LEAST_LOCATED, LOCATED_PER_SPOT * len(spots))])
    if len(rows):
        fixes = model.locate(scans := later[rows])
        located = scans.with_labels(
            xy_m=fixes.xy_m, floor=fixes.floor, building=fixes.building, room=fixes.room
        )
        at[rows] = _matching_spots(spots, located)
    return at


def _matching_spots(spots: Scans, scans: Scans) -> Ints:
    """The nearest spot on each scan's floor or, without a position, its room's spot; else -1."""
    both = Scans.concat([spots, scans])
    rooms = np.where(both.has_position, -1, group_ids(both.room))
    points = stack(both.xy_m, group_ids(both.building, both.floor, rooms))
    distances_m, indices = nearest(points[: len(spots)], points[len(spots) :], 1)
    return np.where(distances_m[:, 0] <= MATCH_M, indices[:, 0], -1)


def _row(ap: str, both_dbm: Floats) -> Row:
    before_dbm, after_dbm = both_dbm
    return (
        {
            "ap": ap,
            "spots": len(before_dbm),
            "survey_dbm": before_dbm.mean(),
            "later_dbm": after_dbm.mean(),
            "shift_db": _shift_db(both_dbm),
        }
        | two_sample_tests(before_dbm, after_dbm)
        | paired_test(before_dbm, after_dbm)
    )


def _shift_db(both_dbm: Floats) -> float:
    return float(np.median(both_dbm[1] - both_dbm[0]))
