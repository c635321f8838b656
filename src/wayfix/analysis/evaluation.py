"""How good fixes are, against the truth."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from wayfix.core.arrays import Floats, Ints, Labels, encode, split_rows
from wayfix.core.errors import InputError
from wayfix.core.fixes import Fixes
from wayfix.core.names import floor_name, natural_order
from wayfix.core.scans import Scans
from wayfix.model.model import Model


class Scores(NamedTuple):
    """Errors are 2-D, in metres, whatever floor was answered. None means there is no such label."""

    scans: int
    unknown_rate: float
    mean_m: float | None
    median_m: float | None
    p75_m: float | None
    p95_m: float | None
    manhattan_m: float | None  # The mean of |dx| + |dy|.
    floor_rate: float | None  # Right only if the building is right too.
    building_rate: float | None
    room_rate: float | None
    radius_rate: float | None  # How often the radius held the error.


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Fixes beside the truth, scan by scan. A hit is 1, a miss 0, and nothing to score NaN."""

    truth: Scans
    fixes: Fixes
    misses_m: Floats  # (n, 2) from the true position to the answer.
    floor_hits: Floats
    building_hits: Floats
    room_hits: Floats

    @classmethod
    def of(cls, fixes: Fixes, truth: Scans, survey: Scans) -> Evaluation:
        """An unknown scan misses every label, and is scored as the centre of the survey."""
        surveyed_m = survey.xy_m[survey.has_position]
        centre_m = surveyed_m.mean(axis=0) if len(surveyed_m) else np.nan
        answers_m = np.where(np.isnan(fixes.xy_m), centre_m, fixes.xy_m)
        floors, buildings, rooms = (
            _hits(getattr(fixes, name), getattr(truth, name), getattr(survey, name))
            for name in ("floor", "building", "room")
        )
        return cls(
            truth, fixes, answers_m - truth.xy_m, floors * (buildings != 0), buildings, rooms
        )

    @property
    def errors_m(self) -> Floats:
        return np.hypot(self.misses_m[:, 0], self.misses_m[:, 1])

    @cached_property
    def overall(self) -> Scores:
        return self._scores(np.arange(len(self.truth)))

    @property
    def floor_rows(self) -> dict[str, Ints]:
        """The scans of each true floor; its name includes the building if there are several."""
        buildings = self.truth.building if len(set(self.truth.building)) > 1 else repeat(None)
        names = [name or None for name in map(floor_name, buildings, self.truth.floor)]
        return _rows_by(np.array(names, object))

    @property
    def by_floor(self) -> dict[str, Scores]:
        return {name: self._scores(rows) for name, rows in self.floor_rows.items()}

    @property
    def by_device(self) -> dict[str, Scores]:
        return {name: self._scores(rows) for name, rows in _rows_by(self.truth.device).items()}

    def to_dict(self) -> dict[str, Any]:
        return self.overall._asdict() | {
            "by_floor": {name: scores._asdict() for name, scores in self.by_floor.items()},
            "by_device": {name: scores._asdict() for name, scores in self.by_device.items()},
        }

    def _scores(self, rows: Ints) -> Scores:
        misses_m, radii_m = self.misses_m[rows], self.fixes.radius[rows]
        scored = ~np.isnan(misses_m[:, 0])
        errors_m = np.hypot(*misses_m[scored].T)
        median_m, p75_m, p95_m = (
            np.percentile(errors_m, [50, 75, 95]).tolist() if scored.any() else [None] * 3
        )
        return Scores(
            scans=len(rows),
            unknown_rate=float(np.mean(~self.fixes.known[rows])),
            mean_m=_mean(errors_m),
            median_m=median_m,
            p75_m=p75_m,
            p95_m=p95_m,
            manhattan_m=_mean(np.abs(misses_m).sum(axis=1)),
            floor_rate=_mean(self.floor_hits[rows]),
            building_rate=_mean(self.building_hits[rows]),
            room_rate=_mean(self.room_hits[rows]),
            radius_rate=_mean((errors_m <= radii_m[scored]).astype(float)),
        )


def evaluate(model: Model, labelled: Scans) -> Evaluation:
    """Locate labelled scans and score the fixes."""
    truth = labelled[
        labelled.is_labelled | labelled.floor.astype(bool) | labelled.building.astype(bool)
    ]
    if not len(truth):
        raise InputError(
            "No scan has a label to score against: give them x and y, a room or a floor."
        )
    return Evaluation.of(model.locate(truth), truth, model.survey)


def _hits(answers: Labels, truths: Labels, surveyed: Labels) -> Floats:
    hits = [
        a is not None and t is not None and a.casefold() == t.casefold()
        for a, t in zip(answers, truths, strict=True)
    ]
    return np.where(truths.astype(bool) & surveyed.astype(bool).any(), hits, np.nan)


def _mean(values: Floats) -> float | None:
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else None


def _rows_by(labels: Labels) -> dict[str, Ints]:
    codes, names = encode(labels)
    groups = dict(zip(names, split_rows(codes + 1, len(names) + 1)[1:], strict=True))
    return {name: groups[name] for name in sorted(names, key=natural_order)}
