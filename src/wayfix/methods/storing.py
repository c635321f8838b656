"""Estimators as bytes, without pickle. skops is slow to import, so it loads on first use."""

import io
import re
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from wayfix import methods

ADDRESS = re.compile(r'(?<="__id__": )\d+|\d+(?=\.npy)')


def pack(estimators: list[Any]) -> NDArray[np.uint8]:
    import skops.io

    return np.frombuffer(_repeatable(skops.io.dumps(estimators)), np.uint8)


def _repeatable(archive: bytes) -> bytes:
    """skops writes the time and memory addresses; without them, equal models are equal files."""
    numbers: dict[str, str] = {}

    def renumbered(text: str) -> str:
        return ADDRESS.sub(lambda found: numbers.setdefault(found[0], str(len(numbers) + 1)), text)

    result = io.BytesIO()
    with ZipFile(io.BytesIO(archive)) as source, ZipFile(result, "w") as target:
        target.writestr(ZipInfo("schema.json"), renumbered(source.read("schema.json").decode()))
        for name in source.namelist():
            if name != "schema.json":
                target.writestr(ZipInfo(renumbered(name)), source.read(name))
    return result.getvalue()


def unpack(array: NDArray[np.uint8]) -> list[Any]:
    """Refuses, with a TypeError, any type but ours and those that skops itself trusts."""
    import skops.io

    ours = [getattr(methods, name) for name in methods.__all__]
    optimiser = "sklearn.neural_network._stochastic_optimizers.AdamOptimizer"
    return skops.io.loads(array.tobytes(), trusted=[*ours, optimiser])
