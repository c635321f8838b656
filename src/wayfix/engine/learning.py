"""Training a network with AdamW on synthetic scans."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wayfix.core.arrays import Floats, Ints, blocks
from wayfix.core.locator import Training
from wayfix.core.progress import Progress
from wayfix.engine.network import Network
from wayfix.engine.recipes import Recipe
from wayfix.engine.synthetic import Synthesiser

BATCH_SCANS = 256
BATCHES_PER_DRAW = 4  # Synthesis costs less in bulk.
WARM_UP_STEPS = 30
MOMENTUM, SQUARES_MOMENTUM = 0.9, 0.99


def scaled(recipe: Recipe, n_places: int, effort: float) -> Recipe:
    """Few places need a smaller network and fewer steps, and many need more steps."""
    width = recipe.width * min(n_places / 200, 1) ** 0.25
    steps = recipe.steps * effort * min(n_places / 100, 1) ** 0.5 * max(n_places / 300, 1) ** 0.33
    return replace(recipe, width=max(48, 16 * round(width / 16)), steps=round(steps))


def untrained(recipe: Recipe, n_aps: int, n_places: int, rng: np.random.Generator) -> Network:
    layers: list[Floats] = []
    for n_in, n_out in pairwise([n_aps, recipe.width, recipe.width, n_places]):
        layers.append(rng.standard_normal((n_in + 1, n_out), np.float32) * (2 / n_in) ** 0.5)
        layers[-1][-1] = 0
    return Network(layers, recipe.input_power)


def train(
    start: Network, training: Training, recipe: Recipe, rng: np.random.Generator, progress: Progress
) -> Network:
    """A copy of `start` after `recipe.steps` steps, rounded as the model file stores it."""
    network = replace(start, layers=[layer.copy() for layer in start.layers])
    optimisers = [_AdamW(layer, recipe.weight_decay) for layer in network.layers]
    batches = _batches(network, Synthesiser(training, recipe, rng))
    for step, batch in zip(range(recipe.steps), batches, strict=False):
        rate = recipe.learning_rate * min(1, (step + 1) / WARM_UP_STEPS)
        rate *= float(1 + np.cos(np.pi * step / recipe.steps)) / 2
        backpropagate(network, *batch, [optimiser.gradient for optimiser in optimisers])
        for optimiser in optimisers:
            optimiser.step(rate, step + 1)
        progress(1 / recipe.steps)
    return replace(
        network, layers=[w.astype(np.float16).astype(np.float32) for w in network.layers]
    )


def backpropagate(
    network: Network, inputs: Floats, places: Ints, targets: Floats, gradients: list[Floats]
) -> None:
    """Fill in each layer's gradient of the cross-entropy, summed over the batch."""
    *outputs, error = network.activations(inputs @ network.layers[0][:-1])
    error[np.arange(len(error))[:, None], places] -= targets
    for depth, below in reversed(list(enumerate([inputs, *outputs]))):
        np.matmul(below.T, error, out=gradients[depth][:-1])
        error.sum(axis=0, out=gradients[depth][-1])
        if depth:
            error = error @ network.layers[depth][:-1].T
            error *= below > 0


def _batches(network: Network, synthesiser: Synthesiser) -> Iterator[tuple[Floats, Ints, Floats]]:
    while True:
        readings, places, targets = synthesiser.draw(BATCH_SCANS * BATCHES_PER_DRAW)
        inputs = readings.dense(network.inputs(readings))
        for rows in blocks(len(inputs), BATCH_SCANS):
            yield inputs[rows], places[rows], targets[rows]


class _AdamW:
    """Updates one layer in place. Its moments are kept as sums, which saves two passes."""

    def __init__(self, layer: Floats, weight_decay: float) -> None:
        self.layer, self.weight_decay = layer, weight_decay
        self.gradient, self.mean, self.squares = np.zeros((3, *layer.shape), np.float32)

    def step(self, rate: float, count: int) -> None:
        scratch = self.gradient
        scratch += 1e-9  # Keeps the moments of idle weights from decaying into denormal numbers.
        self.mean *= MOMENTUM
        self.mean += scratch
        np.square(scratch, out=scratch)
        self.squares *= SQUARES_MOMENTUM
        self.squares += scratch
        np.sqrt(self.squares, out=scratch)
        scratch += 1e-4
        np.divide(self.mean, scratch, out=scratch)
        scratch *= (
            rate * (1 - MOMENTUM) * ((1 - SQUARES_MOMENTUM**count) / (1 - SQUARES_MOMENTUM)) ** 0.5
        )
        self.layer[:-1] *= 1 - rate * self.weight_decay
        self.layer -= scratch
