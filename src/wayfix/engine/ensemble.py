"""The default locator: a weighted sum of its members' probabilities."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from itertools import product

import numpy as np

from wayfix.core.arrays import Arrays, Floats
from wayfix.core.likelihood import FAIR, Likelihood, Temper
from wayfix.core.locator import Training, probabilities_of
from wayfix.core.parallel import run_all
from wayfix.core.progress import Progress, share, silent
from wayfix.core.readings import Readings
from wayfix.core.signal_map import SignalMap
from wayfix.engine.learning import scaled, train, untrained
from wayfix.engine.network import Network
from wayfix.engine.recipes import TIGHT, WIDE

RECIPES = (TIGHT, WIDE)
USUAL_WEIGHTS = (0.36, 0.36, 0.28)  # The tight network, the wide one, the likelihood.
ROOMS_ONLY_WEIGHTS = (0.15, 0.15, 0.7)  # With no neighbours to blend, the networks gain less.
BOLD = Temper(0.35, 0.3)  # Where the networks lead, a bolder likelihood adds more.
HURRIED_EFFORT = 0.3  # Of the steps, in a rehearsal or when a rough result will do.
REFIT_EFFORT = 0.75  # When starting from trained networks.


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Two networks trained on synthetic scans, and the likelihood under the signal map."""

    members: tuple[Network, Network, Likelihood] | None = None
    weights: tuple[float, ...] = USUAL_WEIGHTS
    takes_mean = False
    transfers = False

    def fit(self, training: Training, progress: Progress = silent) -> Ensemble:
        effort = REFIT_EFFORT if self.members else 1
        effort = HURRIED_EFFORT if training.held_out or training.hurry else effort
        n_aps, n_places = len(training.scans.ap_ids), len(training.places)

        def fit_network(index: int) -> Network:
            recipe = scaled(RECIPES[index], n_places, effort)
            rng = np.random.default_rng([training.seed, index, bool(self.members)])
            start = (
                self.members[:2][index] if self.members else untrained(recipe, n_aps, n_places, rng)
            )
            if self.members and training.former_columns is not None:
                start = start.on_columns(training.former_columns)
            return train(start, training, recipe, rng, share(progress, 1 / len(RECIPES)))

        tight, wide = run_all(fit_network, range(len(RECIPES)))
        if self.members:
            weights, temper = self.weights, self.members[2].temper
        elif training.places.measured.any():
            weights, temper = USUAL_WEIGHTS, BOLD
        else:
            weights, temper = ROOMS_ONLY_WEIGHTS, FAIR
        fitted = Ensemble((tight, wide, Likelihood(SignalMap.of(training), temper=temper)), weights)
        return fitted._weighted_for(training.held_out, training) if training.held_out else fitted

    def probabilities(self, readings: Readings) -> Floats:
        assert self.members, "fit comes first"
        total, *others = (member.probabilities(readings) for member in self.members)
        total *= self.weights[0]
        for weight, vote in zip(self.weights[1:], others, strict=True):
            vote *= weight
            total += vote
        return total

    def log_evidence(self, readings: Readings) -> Floats:
        assert self.members, "fit comes first"
        return self.members[2].log_evidence(readings)

    def _weighted_for(self, held_out: Training, surveyed: Training) -> Ensemble:
        """Lean towards the weights that do best on held-out scans, as far as they can tell."""
        assert self.members, "fit comes first"
        # Visits to surveyed spots would favour the member that best memorises them.
        between = held_out.lies_between(surveyed)
        held_out = held_out.select(between) if between.any() else held_out
        votes = np.array([probabilities_of(member, held_out.scans) for member in self.members])
        votes *= surveyed.occupied
        candidates = np.unique(
            [
                w / w.sum()
                for w in np.array(list(product((1, 2), repeat=len(votes)))) * self.weights
            ],
            axis=0,
        ).astype(np.float32)
        weights = held_out.best_of(candidates, (np.tensordot(w, votes, 1) for w in candidates))
        return replace(self, weights=tuple(weights.tolist()))

    def to_arrays(self) -> Arrays:
        assert self.members, "fit comes first"
        likelihood = self.members[2]
        arrays = {f"map/{f.name}": getattr(likelihood.signals, f.name) for f in fields(SignalMap)}
        for index, network in enumerate(self.members[:2]):
            arrays |= {
                f"network{index}/{depth}": layer for depth, layer in enumerate(network.layers)
            }
        halved = {name: array.astype(np.float16) for name, array in arrays.items()}
        powers = [network.input_power for network in self.members[:2]]
        return halved | {
            "weights": np.array(self.weights),
            "input_powers": np.array(powers),
            "temper": np.array(likelihood.temper),
        }

    def with_arrays(self, arrays: Arrays) -> Ensemble:
        tight, wide = (
            Network([arrays[f"network{i}/{depth}"].astype(np.float32) for depth in range(3)], power)
            for i, power in enumerate(arrays["input_powers"].tolist())
        )
        signals = SignalMap(
            *(arrays[f"map/{f.name}"].astype(np.float32) for f in fields(SignalMap))
        )
        temper = Temper(*map(float, arrays.get("temper", ())))  # Formats 1 and 2 have none.
        likelihood = Likelihood(signals, temper=temper)
        return Ensemble((tight, wide, likelihood), tuple(arrays["weights"].tolist()))
