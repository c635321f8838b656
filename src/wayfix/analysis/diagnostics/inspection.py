"""All diagnostics of one survey, and their JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from wayfix.analysis.diagnostics import faults
from wayfix.analysis.diagnostics.comparison import Comparison
from wayfix.analysis.diagnostics.findings import Finding, found
from wayfix.analysis.diagnostics.floors import Floor, floors_of, loudest_floors
from wayfix.analysis.diagnostics.labels import label_findings
from wayfix.analysis.diagnostics.pooling import Pooled
from wayfix.analysis.diagnostics.statistics import Covariation, Row, access_point_rows, balance
from wayfix.core.arrays import Floats, group_ids
from wayfix.core.names import ap_key
from wayfix.core.scans import Scans
from wayfix.core.visits import visit_ids
from wayfix.model.fitting import usable_survey

MATRIX_APS = 100  # Beyond the most often heard, JSON lists only the close pairs.


@dataclass(frozen=True, eq=False)
class Inspection:
    """What `inspect` found. `to_dict` gives it as plain values.

    Attributes
    ----------
    findings : what needs attention, each with its cure; empty for a clean survey.
    summary : counts of scans, visits, spots, rooms, floors and access points.
    access_points : a row of statistics for each one that was heard, most often heard first.
    levels_dbm : each one's mean level on every visit that heard it.
    balance : how evenly the scans are spread over spots, rooms, floors and devices.
    floors : each floor's signal maps and Cramér-Rao bound.
    comparison : the survey against the later scans, if there were any.
    """

    survey: Scans
    findings: list[Finding]
    summary: dict[str, int]
    access_points: list[Row]
    levels_dbm: dict[str, Floats]
    balance: dict[str, Row]
    covariation: Covariation
    floors: list[Floor]
    comparison: Comparison | None

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON: a figure that cannot be had is None, never NaN."""
        maps, top = loudest_floors(self.floors), slice(MATRIX_APS)
        values: dict[str, Any] = _plain(
            {
                "summary": self.summary,
                "findings": self.findings,
                "access_points": [
                    row | {"map": _map_dict(*maps[row["ap"]])} for row in self.access_points
                ],
                "balance": self.balance,
                "correlation": {
                    "pairs": self.covariation.pairs(),
                    "aps": self.covariation.ap_ids[top],
                    "matrix": self.covariation.correlation[top, top],
                    "covariance_db2": self.covariation.covariance_db2[top, top],
                },
                "floors": [_floor_dict(floor) for floor in self.floors],
                "comparison": self.comparison and _comparison_dict(self.comparison),
            }
        )
        return values


def inspect(survey: Scans, against: Scans | None = None) -> Inspection:
    """Diagnose a survey, alone or against later scans, which need no labels."""
    heard = {ap_key(ap) for scans in (survey, against) if scans for ap in scans.heard_aps()}
    unheard = [ap for ap in survey.ap_ids if ap_key(ap) not in heard]
    survey = usable_survey(survey)
    survey = survey.on_aps(survey.heard_aps())
    visit_of_scan = visit_ids(survey)
    visits = Pooled.of(survey, visit_of_scan)
    comparison = None if against is None else Comparison.of(survey, against)
    findings = [
        *(comparison.findings() if comparison else ()),
        *label_findings(survey),
        *faults.duplicates(survey),
        *faults.thin_coverage(survey),
        *faults.dead_access_points(survey, unheard, visit_of_scan, visits),
    ]
    balances = _balances(survey)
    summary = {"scans": len(survey), "visits": visits.shape[0], "access_points": visits.shape[1]}
    return Inspection(
        survey,
        found(findings),
        summary | {name: row["labels"] for name, row in balances.items()},
        sorted(access_point_rows(survey, visit_of_scan, visits), key=lambda row: -row["scans"]),
        dict(zip(survey.ap_ids, (visits.mean_dbm[c] for c in visits.by_ap()), strict=True)),
        balances,
        Covariation.of(visits, survey.ap_ids),
        floors_of(survey),
        comparison,
    )


def _balances(survey: Scans) -> dict[str, Row]:
    counts = {"spots": np.bincount(survey.spot_ids())}
    for name, columns in {
        "rooms": (survey.building, survey.floor, survey.room),
        "floors": (survey.building, survey.floor),
        "devices": (survey.device,),
    }.items():
        if (labelled := columns[-1].astype(bool)).any():
            counts[name] = np.bincount(group_ids(*(column[labelled] for column in columns)))
    return {name: balance(scans) for name, scans in counts.items()}


def _map_dict(floor: Floor, levels_dbm: Floats) -> Row:
    places = np.flatnonzero(~np.isnan(levels_dbm))
    levels_dbm = levels_dbm[places].astype(float).round(1)
    return {"floor": floor.name, "places": places, "level_dbm": levels_dbm}


def _floor_dict(floor: Floor) -> Row:
    places = floor.places
    return {
        "name": floor.name,
        "xy_m": np.where(places.measured[:, None], places.xy_m, np.nan),
        "room": places.room,
        "bound": floor.bound,
    }


def _comparison_dict(comparison: Comparison) -> Row:
    return {
        "shared_spots": comparison.n_spots,
        "shift_db": comparison.shift_db,
        "changes": comparison.changes.to_dict(),
        "access_points": comparison.access_points,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
