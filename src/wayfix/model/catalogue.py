"""The methods that a model can be fitted with, by name."""

from collections.abc import Callable, Mapping
from typing import Any

from wayfix.core.errors import InputError
from wayfix.core.locator import Locator
from wayfix.engine.ensemble import Ensemble
from wayfix.methods.neighbours import PlainKnn, PowedKnn

DEFAULT_METHOD = "wayfix"
METHODS: dict[str, Callable[..., Locator]] = {
    DEFAULT_METHOD: Ensemble,
    "knn": PlainKnn,
    "powed-knn": PowedKnn,
}


def method_name(method: Any) -> str:
    return method if isinstance(method, str) else type(method).__name__


def blank_locator(method: Any, settings: Mapping[str, Any]) -> Locator:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}; choose one of {', '.join(METHODS)}.")
    return METHODS[method](**settings)
