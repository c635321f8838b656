"""What each setting may be. One name means one thing in every method."""

from collections.abc import Callable, Collection, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

from wayfix.core.errors import InputError

CLASSIFIERS = {
    "tree": "Tree",
    "knn": "Knn",
    "svm": "Svm",
    "logistic": "Logistic",
    "forest": "Forest",
    "gmm": "Gmm",
    "mlp": "Mlp",
}
HYBRIDS = ("pca-fisher", "fisher-pca", "side-by-side")
KERNELS = ("linear", "poly", "sigmoid", "rbf")
SCHEMES = ("ovo", "ovr")


class Rule(NamedTuple):
    text: str
    accepts: Callable[[Any], bool]


def _number(text: str, within: Callable[[Any], bool], kind: type = Real) -> Rule:
    return Rule(text, lambda v: isinstance(v, kind) and not isinstance(v, bool) and within(v))


def _one_of(names: Collection[str]) -> Rule:
    return Rule(f"one of {', '.join(names)}", lambda v: isinstance(v, str) and v in names)


def _whole(least: int, most: int) -> Rule:
    return _number(f"a whole number from {least} to {most}", lambda v: least <= v <= most, Integral)


COUNT = _whole(1, 10_000)
SHARE = _number("a number above 0 and at most 1", lambda v: 0 < v <= 1)
POSITIVE = _number("a number above 0", lambda v: 0 < v < inf)
NOT_NEGATIVE = _number("a number of 0 or more", lambda v: 0 <= v < inf)
SWITCH = Rule("true or false", lambda v: isinstance(v, bool))
CLASSIFIER = _one_of(CLASSIFIERS)

RULES = {
    "c": POSITIVE,
    "classifier": Rule(CLASSIFIER.text, lambda v: CLASSIFIER.accepts(v) or hasattr(v, "fit")),
    "epochs": COUNT,
    "features": _one_of((*HYBRIDS, "pca", "fisher", "levels")),
    "k": COUNT,
    "kernel": _one_of(KERNELS),
    "margin_db": NOT_NEGATIVE,
    "min_misses": _whole(0, 10_000),
    "min_signal_db": NOT_NEGATIVE,
    "mu": POSITIVE,
    "n_components": Rule(COUNT.text, lambda v: v is None or COUNT.accepts(v)),
    "n_gaussians": COUNT,
    "n_hidden": COUNT,
    "n_landmarks": _whole(2, 10_000),
    "n_simulated": _whole(0, 1000),
    "n_trees": COUNT,
    "noise_db": POSITIVE,
    "p": _number("a number of 1 or more", lambda v: v >= 1),
    "scheme": _one_of(SCHEMES),
    "share": SHARE,
    "shrinkage": _number("a number from 0 to 1", lambda v: 0 <= v <= 1),
    "standardise": SWITCH,
    "threshold": SHARE,
    "weighted": SWITCH,
    "whisker": POSITIVE,
}


def check_values(settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if name in RULES and not RULES[name].accepts(value):
            raise InputError(f"The setting {name} must be {RULES[name].text}, not {value!r}.")


def check_names(method: str, settings: Mapping[str, Any], valid: Collection[str]) -> None:
    if unknown := [name for name in settings if name not in valid]:
        raise InputError(
            f"{method} has no setting {unknown[0]!r}; it has {', '.join(valid) or 'none'}."
        )
