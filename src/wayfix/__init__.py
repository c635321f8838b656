"""Indoor positioning from Wi-Fi signal strengths.

>>> model = wayfix.fit(wayfix.read("survey.csv"))
>>> model.locate_one({"02:00:00:00:00:01": -48})
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wayfix.analysis.cross_validation import cross_validate
    from wayfix.analysis.diagnostics import inspect
    from wayfix.analysis.evaluation import evaluate
    from wayfix.analysis.periods import read_history
    from wayfix.analysis.replay import replay
    from wayfix.core.errors import InputError
    from wayfix.core.fixes import Fix, Fixes
    from wayfix.core.parallel import cluster
    from wayfix.core.scans import Scans
    from wayfix.formats import read, read_blocks
    from wayfix.model.model import Model, fit, load
    from wayfix.tracking.track import Track

__all__ = [
    "Fix",
    "Fixes",
    "InputError",
    "Model",
    "Scans",
    "Track",
    "cluster",
    "cross_validate",
    "evaluate",
    "fit",
    "inspect",
    "load",
    "read",
    "read_blocks",
    "read_history",
    "replay",
]

# Loaded on first use, so that `wayfix --help` does not wait for NumPy.
_HOMES = {
    "analysis.cross_validation": ("cross_validate",),
    "analysis.diagnostics": ("inspect",),
    "analysis.evaluation": ("evaluate",),
    "analysis.periods": ("read_history",),
    "analysis.replay": ("replay",),
    "core.errors": ("InputError",),
    "core.fixes": ("Fix", "Fixes"),
    "core.parallel": ("cluster",),
    "core.scans": ("Scans",),
    "formats": ("read", "read_blocks"),
    "model.model": ("Model", "fit", "load"),
    "tracking.track": ("Track",),
}


def __getattr__(name: str) -> object:
    if name == "methods":
        return import_module("wayfix.methods")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"wayfix.{module}"), name)
    raise AttributeError(f"module 'wayfix' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
