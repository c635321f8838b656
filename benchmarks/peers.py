"""What the benchmarks share: the data, and scikit-learn's nearest neighbours as the peer."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

import wayfix
from wayfix.core.arrays import Floats

logging.getLogger("wayfix").setLevel(logging.ERROR)


def data_set(name: str) -> Path:
    folder = os.environ.get("WAYFIX_SHARED")
    if not folder:
        sys.exit("Set WAYFIX_SHARED to the folder whose data/ holds the public data sets.")
    return Path(folder, "data", f"{name}.zip")


def filled_dbm(survey: wayfix.Scans, scans: wayfix.Scans) -> Floats:
    """Dense levels on the survey's columns, with not heard just below its weakest reading."""
    return np.nan_to_num(scans.on_aps(survey.ap_ids).to_array(), nan=survey.rss_dbm.min() - 1)


def knn_error_m(survey: wayfix.Scans, test: wayfix.Scans, *, powed: bool) -> float:
    survey = survey[survey.n_heard > 0]
    features = [filled_dbm(survey, scans) for scans in (survey, test)]
    if powed:
        heard = [dbm >= survey.rss_dbm.min() for dbm in features]
        features = [
            h * np.maximum(dbm / 101 + 1, 0) ** np.e for h, dbm in zip(heard, features, strict=True)
        ]
    peer = KNeighborsRegressor(9, weights="distance", metric="braycurtis" if powed else "euclidean")
    answers_m = peer.fit(features[0], survey.xy_m).predict(features[1])
    return float(np.linalg.norm(answers_m - test.xy_m, axis=1).mean())


def seeded_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[0], help="fit with each; the baselines run once"
    )
    return parser


def over_seeds(values: Sequence[float], form: str) -> str:
    """The mean in this format and, after several seeds, the least and the greatest."""
    mean, least, greatest = (form.format(of(values)) for of in (np.mean, min, max))
    return f"{mean} ({least} to {greatest})" if len(values) > 1 else mean


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
