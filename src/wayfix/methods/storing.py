"""Estimators as bytes, without pickle. skops is slow to import, so it loads on first use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wayfix import methods


def pack(estimators: list[Any]) -> NDArray[np.uint8]:
    import skops.io

    return np.frombuffer(skops.io.dumps(estimators), np.uint8)


def unpack(array: NDArray[np.uint8]) -> list[Any]:
    """Refuses, with a TypeError, any type but ours and those that skops itself trusts."""
    import skops.io

    ours = [getattr(methods, name) for name in methods.__all__]
    optimiser = "sklearn.neural_network._stochastic_optimizers.AdamOptimizer"
    return skops.io.loads(array.tobytes(), trusted=[*ours, optimiser])
