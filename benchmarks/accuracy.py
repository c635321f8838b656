"""Accuracy on the official splits, with default settings, beside scikit-learn's kNN."""

import argparse

import numpy as np
from peers import data_set, knn_error_m, print_header, print_row

import wayfix

SPLITS = {
    "ujiindoorloc": ("ujiindoorloc", "train", "test"),
    "tampere": ("tampere", "train", "test"),
    "tampere, swapped": ("tampere", "test", "train"),
    "tuji1": ("tuji1", "train", "test"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    print_header(
        "Data",
        "wayfix",
        "Plain kNN",
        "Powed kNN",
        "Floor",
        "In radius",
        "Error, smaller / larger radii",
        "Unknown",
    )
    for label, (name, *parts) in SPLITS.items():
        survey, test = (wayfix.read(data_set(name), part=part) for part in parts)
        evaluation = wayfix.evaluate(wayfix.fit(survey, seed=seed), test)
        scores, errors_m = evaluation.overall, evaluation.errors_m
        larger = evaluation.fixes.radius > np.nanmedian(evaluation.fixes.radius)
        print_row(
            label,
            f"{scores.mean_m:.2f} m",
            *(f"{knn_error_m(survey, test, powed=powed):.2f} m" for powed in (False, True)),
            f"{scores.floor_rate:.1%}",
            f"{scores.radius_rate:.1%}",
            f"{errors_m[~larger].mean():.1f} / {errors_m[larger].mean():.1f} m",
            f"{scores.unknown_rate:.1%}",
        )


if __name__ == "__main__":
    main()
