"""How much less error tracking and smoothing give than single scans, with default settings."""

import numpy as np
from peers import data_set, print_header, print_row

import wayfix
from wayfix.analysis.evaluation import Evaluation
from wayfix.core.arrays import Floats, group_ids

N_FOLDS, SCANS_PER_VISIT = 4, 6


def errors_m(survey: wayfix.Scans, test: wayfix.Scans) -> Floats:
    """(3, n_scans): single, tracked and smoothed."""
    model = wayfix.fit(survey)
    ways = ({}, {"track": True}, {"smooth": True})
    return np.array(
        [Evaluation.of(model.locate(test, **way), test, survey).errors_m for way in ways]
    )


def report(label: str, errors_m: Floats) -> None:
    single_m, *others_m = errors_m.mean(axis=1)
    print_row(
        label, f"{single_m:.2f} m", *(f"{m:.2f} m ({1 - m / single_m:.1%} less)" for m in others_m)
    )


def main() -> None:
    print_header("Data", "Single scans", "--track", "--smooth")
    survey, test = (
        wayfix.read(data_set("uji-library"), part=part) for part in ("01/trn", "08/tst")
    )
    visits = np.arange(len(test)) // SCANS_PER_VISIT  # The protocol makes each a device of its own.
    report("Still: uji-library, month 8", errors_m(survey, test.with_labels(device=visits)))

    walks = wayfix.read(data_set("mall-walks"))
    folds = group_ids(walks.device) % N_FOLDS
    walks, folds = walks[walks.has_position], folds[walks.has_position]
    found = [errors_m(walks[folds != fold], walks[folds == fold]) for fold in range(N_FOLDS)]
    report("Walking: mall-walks, four folds", np.hstack(found))
    report("The same, without the first fold", np.hstack(found[1:]))


if __name__ == "__main__":
    main()
