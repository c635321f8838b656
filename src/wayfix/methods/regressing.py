"""From a regressor's coordinates to a probability per place."""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from wayfix.core.arrays import Floats, group_ids
from wayfix.core.locator import Training

BLUR = 0.5  # In place spacings: just enough to answer between places.
LAYER_GAP = 3.0  # In place spacings, so that the nearer floor wins clearly.


class PlaceRegressor:
    """Regresses x, y and an indicator for each floor, or for each room that has no position."""

    def __init__(self, regressor: Any, training: Training) -> None:
        spacing_m, points = training.decoder.spacing_m, training.places.points
        layers = group_ids(points[:, 2])
        indicators = LAYER_GAP * np.eye(layers.max() + 1)[layers] if layers.any() else points[:, :0]
        centre_m = points[:, :2].mean(axis=0)
        self.regressor = regressor
        self.anchors = np.column_stack([(points[:, :2] - centre_m) / spacing_m, indicators])
        self.targets = self.anchors[training.place_index]
        self.targets[:, :2] = (training.points[:, :2] - centre_m) / spacing_m

    def fit(self, rss_dbm: Floats, codes: object, **given: Any) -> Self:
        self.regressor.fit(rss_dbm, self.targets, **given)
        return self

    def predict_proba(self, rss_dbm: Floats) -> Floats:
        squares = cdist(self.regressor.predict(rss_dbm), self.anchors, "sqeuclidean")
        return softmax(-squares / (2 * BLUR**2), axis=1)
