"""The contract between a model and a method of locating."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self, runtime_checkable

import numpy as np

from wayfix.core.arrays import Arrays, Bools, Floats, Ints, group_ids
from wayfix.core.decoding import Decoder
from wayfix.core.places import Places
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans


@dataclass(frozen=True, eq=False)
class Training:
    """What a locator learns from. All scans in it are over the same access points.

    Attributes
    ----------
    scans, place_index : labelled scans, and the place of each. A place may have none.
    held_out : other visits or places of the survey, on which to choose settings.
    unlabelled : recent scans, for the methods that transfer to them.
    former_columns : on a refit with other access points, each one's former column or -1.
    hurry : whether a rough result will do.
    """

    scans: Scans
    places: Places
    place_index: Ints
    seed: int = 0
    held_out: Training | None = None
    unlabelled: Scans | None = None
    former_columns: Ints | None = None
    hurry: bool = False

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.places, self.places.neighbour_distance_m())

    @cached_property
    def points(self) -> Floats:
        """Where each scan lies among `Places.points`."""
        points, measured = self.places.points[self.place_index], self.scans.has_position
        points[measured, :2] = self.scans.xy_m[measured]
        return points

    @property
    def occupied(self) -> Bools:
        """Which places have a scan."""
        return np.bincount(self.place_index, minlength=len(self.places)) > 0

    def lies_between(self, others: Training) -> Bools:
        """Which scans were taken at a measured spot that has none of the others."""
        spots = group_ids(*np.concatenate([self.points, others.points]).T)
        ours, theirs = np.split(spots, [len(self.scans)])
        return ~np.isin(ours, theirs) & self.scans.has_position

    def select(self, rows: Bools | Ints) -> Training:
        return replace(self, scans=self.scans[rows], place_index=self.place_index[rows])

    def sums_by_place(self, values: Floats | None) -> Floats:
        """(n_aps, n_places) sums of a value for each reading; None counts the readings."""
        scans, n_places = self.scans, len(self.places)
        cells = scans.ap_index * np.int64(n_places) + self.place_index[scans.scan_index]
        sums = np.bincount(cells, values, len(scans.ap_ids) * n_places)
        return sums.astype(float, copy=False).reshape(-1, n_places)

    def losses(self, probabilities: Floats) -> Floats:
        """How wrong each scan's answer is: in metres or, with rooms only, as a Brier score."""
        if self.scans.has_position.all():
            errors_m: Floats = np.linalg.norm(
                self.decoder.decode(probabilities).xy_m - self.scans.xy_m, axis=1
            )
            return np.nan_to_num(errors_m)
        right = probabilities[np.arange(len(probabilities)), self.place_index]
        scores: Floats = np.vecdot(probabilities, probabilities) - 2 * right
        return scores

    def best_of(self, settings: Floats, outcomes: Iterable[Floats]) -> Floats:
        """The mean of some settings, leaning to the best as far as these scans can tell.

        `outcomes` holds the probabilities that each setting gives them.
        """
        losses = np.array([self.losses(probabilities) for probabilities in outcomes])
        n_places = len(np.unique(self.place_index))
        standard_error = (losses - losses.mean(axis=0)).std() / np.sqrt(n_places) + 1e-9
        excess = losses.mean(axis=1) - losses.mean(axis=1).min()
        best: Floats = np.average(settings, axis=0, weights=np.exp(-excess / standard_error))
        return best


class Voter(Protocol):
    """A locator, or one member of it."""

    def probabilities(self, readings: Readings) -> Floats:
        """The (n_scans, n_places) probabilities for a block of scans."""


def probabilities_of(voter: Voter, scans: Scans) -> Floats:
    """The probabilities for any number of scans, which must be over the voter's access points."""
    return np.concatenate([voter.probabilities(block) for block in scans.blocks()])


class Locator(Voter, Protocol):
    """Gives a probability for every place. Decoding, the radius and the file are not its job."""

    @property
    def takes_mean(self) -> bool:
        """Whether the answer is the probability-weighted position rather than the median."""

    @property
    def transfers(self) -> bool:
        """Whether it learns from `Training.unlabelled`, so that every `adapt` must refit it."""

    def fit(self, training: Training, progress: Progress = silent) -> Self:
        """A new locator with these settings. A fitted one may start from what it knows."""

    def to_arrays(self) -> Arrays:
        """All that was learned, as arrays of numbers."""

    def with_arrays(self, arrays: Arrays) -> Self:
        """A new locator with these settings, from the result of `to_arrays`."""


@runtime_checkable
class Generative(Protocol):
    """A locator that can also tell how well a scan fits at all, so that parts can be compared."""

    def log_evidence(self, readings: Readings) -> Floats:
        """Each scan's log likelihood at its best place. Column -1 was never heard here."""
