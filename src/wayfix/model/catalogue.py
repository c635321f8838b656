"""The methods that a model can be fitted with, by name."""

from collections.abc import Mapping
from typing import Any

from wayfix.core.errors import InputError
from wayfix.core.locator import Locator
from wayfix.engine.ensemble import Ensemble
from wayfix.methods.neighbours import PlainKnn, PowedKnn
from wayfix.methods.settings import check_names, check_values

DEFAULT_METHOD = "wayfix"
# Locators that need only NumPy, each with the names of its settings.
LOCATORS: dict[str, tuple[type[Locator], tuple[str, ...]]] = {
    DEFAULT_METHOD: (Ensemble, ()),
    "knn": (PlainKnn, ("k",)),
    "powed-knn": (PowedKnn, ("k",)),
}
# Classes of `wayfix.methods`, whose settings are their parameters.
ESTIMATORS = {
    "ada-lt": "AdaLT",
    "hettl": "HetTL",
    "pca-knn": "PcaKnn",
    "pca-svm": "PcaSvm",
    "pca-tree": "PcaTree",
    "pca-forest": "PcaForest",
    "wknn": "Radar",
    "bayes": "Horus",
    "tree": "Tree",
    "forest": "Forest",
    "svm": "Svm",
    "logistic": "Logistic",
    "gmm": "Gmm",
    "mlp": "Mlp",
    "tca": "Tca",
}
METHODS = (*LOCATORS, *ESTIMATORS)


def method_name(method: Any) -> str:
    return method if isinstance(method, str) else type(method).__name__


def blank_locator(method: Any, settings: Mapping[str, Any]) -> Locator:
    """An unfitted locator for a method's name, or for a scikit-learn classifier or regressor."""
    is_name = isinstance(method, str)
    if is_name and method not in METHODS:
        raise InputError(f"There is no method {method!r}; choose one of {', '.join(METHODS)}.")
    if is_name and method in LOCATORS:
        kind, valid = LOCATORS[method]
        check_names(method, settings, valid)
        check_values(settings)
        return kind(**settings)

    from wayfix.methods.adapter import EstimatorLocator  # scikit-learn is slow to import.

    if is_name:
        return EstimatorLocator.named(method, ESTIMATORS[method], settings)
    return EstimatorLocator.around(method, settings)
