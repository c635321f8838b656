"""Accuracy on the official splits, with default settings, beside scikit-learn's kNN."""

import numpy as np
from peers import data_set, knn_error_m, over_seeds, print_header, print_row, seeded_parser

import wayfix
from wayfix.analysis.evaluation import Evaluation
from wayfix.server.http.compat.geolocate import RADIUS_90_TO_95

SPLITS = {
    "ujiindoorloc": ("ujiindoorloc", "train", "test"),
    "tampere": ("tampere", "train", "test"),
    "tampere, swapped": ("tampere", "test", "train"),
    "tuji1": ("tuji1", "train", "test"),
}


def errors_by_radius_m(evaluation: Evaluation) -> tuple[float, float]:
    """The mean error of the half with the smaller radii, and of the other half."""
    larger = evaluation.fixes.radius > np.nanmedian(evaluation.fixes.radius)
    return evaluation.errors_m[~larger].mean(), evaluation.errors_m[larger].mean()


def geolocate_rate(evaluation: Evaluation) -> float:
    """How often the truth lies within the accuracy that geolocate reports."""
    radii = (evaluation.errors_m / evaluation.fixes.radius)[evaluation.fixes.known]
    return (radii <= RADIUS_90_TO_95).mean()


def main() -> None:
    seeds = seeded_parser(__doc__).parse_args().seeds
    print_header(
        "Data",
        "wayfix",
        "Plain kNN",
        "Powed kNN",
        "Floor",
        "In radius",
        "In geolocate's accuracy",
        "Error, smaller / larger radii",
        "Unknown",
    )
    for label, (name, *parts) in SPLITS.items():
        survey, test = (wayfix.read(data_set(name), part=part) for part in parts)
        evaluations = [wayfix.evaluate(wayfix.fit(survey, seed=seed), test) for seed in seeds]
        scores = [evaluation.overall for evaluation in evaluations]
        print_row(
            label,
            over_seeds([s.mean_m for s in scores], "{:.2f} m"),
            *(f"{knn_error_m(survey, test, powed=powed):.2f} m" for powed in (False, True)),
            over_seeds([s.floor_rate for s in scores], "{:.1%}"),
            over_seeds([s.radius_rate for s in scores], "{:.1%}"),
            over_seeds(list(map(geolocate_rate, evaluations)), "{:.1%}"),
            "{:.1f} / {:.1f} m".format(
                *np.mean(list(map(errors_by_radius_m, evaluations)), axis=0)
            ),
            f"{max(s.unknown_rate for s in scores):.1%}",
        )


if __name__ == "__main__":
    main()
