"""The papers' methods and their baselines, as scikit-learn estimators.

Each takes levels as an (n_scans, n_aps) array in dBm, with NaN for not heard. A class is a
surveyed point. They load on first use, because scikit-learn is slow to import.
"""

from importlib import import_module
from typing import Any

# A model file names each class with its module, so a class must stay where it is.
_MODULES = {
    "base": ("FillUnheard",),
    "selection": ("MeanSignalSelector", "CorrelationPruner"),
    "refining": ("OutlierScreen", "RefinedSource"),
    "projections": ("VariancePca", "FisherDiscriminant", "TransferComponents", "UnitSpread"),
    "weights": ("TransferWeights",),
    "baselines": ("Knn", "Radar", "Horus", "Gmm", "Logistic", "Mlp", "Svm"),
    "trees": ("Tree", "Forest"),
    "transfer": ("AdaLT", "HetTL", "Tca"),
    "reduced": ("PcaKnn", "PcaSvm", "PcaTree", "PcaForest"),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
