"""A small network from a scan to a probability per place."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from wayfix.core.arrays import Floats, Ints
from wayfix.core.decoding import softmax
from wayfix.core.readings import Readings

SILENT_DBM = -100.0  # An input of 0 stands for this level, and for not heard.
INPUT_SPAN_DB = 50.0


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified units. The last row of each layer's matrix is its bias."""

    layers: list[Floats]
    input_power: float

    def inputs(self, readings: Readings) -> Floats:
        """The input that each reading gives."""
        heights: Floats = np.maximum(readings.rss_dbm - SILENT_DBM, 0) / INPUT_SPAN_DB
        heights **= self.input_power
        return heights

    def activations(self, products: Floats) -> list[Floats]:
        """Each hidden layer's outputs and the probabilities, from the inputs times the weights."""
        outputs = [products]
        for layer, above in pairwise(self.layers):
            outputs[-1] += layer[-1]
            outputs.append(np.maximum(outputs[-1], 0, out=outputs[-1]) @ above[:-1])
        outputs[-1] += self.layers[-1][-1]
        softmax(outputs[-1])
        return outputs

    def on_columns(self, former: Ints) -> Self:
        """For other inputs, each with its former column, or -1 if it has yet to be learned."""
        first = self.layers[0][np.append(former, -1)]
        first[:-1][former < 0] = 0
        return replace(self, layers=[first, *self.layers[1:]])

    def probabilities(self, readings: Readings) -> Floats:
        products = readings.project(self.inputs(readings)[None], self.layers[0][:-1])
        return self.activations(products[0])[-1]
