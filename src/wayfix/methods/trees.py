"""Gini trees, grown by scikit-learn and kept as plain arrays.

Its own trees hold a number per node and class, which is gigabytes for a forest over 1,024 points.
"""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state

from wayfix.core.arrays import Floats, Ints, offsets_of
from wayfix.methods.base import Baseline


class Tree(Baseline):
    """One unpruned tree, split by the Gini index."""

    def __init__(self, *, random_state: Any = None) -> None:
        self.random_state = random_state

    def _fit(self, levels: Floats, codes: Ints, weights: Floats) -> None:
        trees = self._grow(levels, codes, weights, check_random_state(self.random_state))
        children, self.feature_, self.threshold_, self.winner_ = map(
            np.concatenate, zip(*trees, strict=True)
        )
        sizes = np.array([len(tree[0]) for tree in trees])
        self.roots_ = offsets_of(sizes)[:-1]
        self.children_ = (children + np.repeat(self.roots_, sizes)[:, None]).astype(np.int32)

    def _grow(self, levels: Floats, codes: Ints, weights: Floats, rng: Any) -> list[Any]:
        return [_nodes(DecisionTreeClassifier(random_state=rng).fit(levels, codes, weights))]

    def tree_answers(self, levels: Floats) -> Ints:
        """Each tree's answer for each scan without NaN, as an index into `classes_`."""
        levels, nodes = levels.astype(np.float32), np.tile(self.roots_, len(levels))
        walking = np.arange(len(nodes))
        for _ in range(len(self.feature_)):  # No path is longer.
            walking = walking[self.feature_[nodes[walking]] >= 0]
            if not len(walking):
                break
            at = nodes[walking]
            above = levels[walking // len(self.roots_), self.feature_[at]] > self.threshold_[at]
            nodes[walking] = self.children_[at, above.astype(int)]
        return self.winner_[nodes].reshape(len(levels), -1)

    def _votes(self, levels: Floats) -> Floats:
        return self._tally(self.tree_answers(levels))


class Forest(Tree):
    """A random forest of `n_trees`, each with one vote."""

    def __init__(self, *, n_trees: int = 32, random_state: Any = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def _grow(self, levels: Floats, codes: Ints, weights: Floats, rng: Any) -> list[Any]:
        tree, n_scans = DecisionTreeClassifier(max_features="sqrt", random_state=rng), len(codes)
        draws = (rng.multinomial(n_scans, [1 / n_scans] * n_scans) for _ in range(self.n_trees))
        return [_nodes(tree.fit(levels, codes, weights * counts)) for counts in draws]


def _nodes(fitted: DecisionTreeClassifier) -> tuple[Ints, Ints, Floats, Ints]:
    """Each node's children, feature (negative at a leaf), threshold and commonest class."""
    tree = fitted.tree_
    return (
        np.column_stack([tree.children_left, tree.children_right]),
        tree.feature.astype(np.int32),
        tree.threshold.copy(),
        tree.value[:, 0].argmax(axis=1).astype(np.int32),
    )
