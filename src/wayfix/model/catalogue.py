"""The methods that a model can be fitted with, by name."""

from collections.abc import Callable

from wayfix.core.errors import InputError
from wayfix.core.locator import Locator
from wayfix.engine.ensemble import Ensemble
from wayfix.methods.neighbours import PlainKnn, PowedKnn

DEFAULT_METHOD = "wayfix"
METHODS: dict[str, Callable[[], Locator]] = {
    DEFAULT_METHOD: Ensemble,
    "knn": PlainKnn,
    "powed-knn": PowedKnn,
}


def blank_locator(method: str) -> Locator:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}; choose one of {', '.join(METHODS)}.")
    return METHODS[method]()
