"""Cramér-Rao bounds: the least error that an unbiased estimator of position can have."""

from wayfix.analysis.bounds.closed_forms import (
    efficiency,
    error_parts,
    mean_variance_bound,
    offset_information,
    position_variance_bound,
)
from wayfix.analysis.bounds.fields import (
    PathLoss,
    best_new_spot,
    bound_m,
    field_gradients,
    fisher_information,
)
from wayfix.analysis.bounds.fitted import fitted_information
from wayfix.analysis.bounds.simulation import estimator_trials, sweeps

__all__ = [
    "PathLoss",
    "best_new_spot",
    "bound_m",
    "efficiency",
    "error_parts",
    "estimator_trials",
    "field_gradients",
    "fisher_information",
    "fitted_information",
    "mean_variance_bound",
    "offset_information",
    "position_variance_bound",
    "sweeps",
]
