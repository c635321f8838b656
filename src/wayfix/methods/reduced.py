"""The four pipelines of "Comprehensive Investigation on Principle Component Large-Scale Wi-Fi
Indoor Localization": centre, keep the leading components, and classify the reduced radio map.

`share` and `n_components` are those of `VariancePca`; other settings are the classifier's.
"""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from wayfix.methods.baselines import Knn, Svm
from wayfix.methods.projections import VariancePca
from wayfix.methods.system import System
from wayfix.methods.trees import Forest, Tree


class Reduced(System):
    kind: ClassVar[type]

    def __init__(self, *, share: float = 0.85, n_components: int | None = None) -> None:
        self.share = share
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from scans and their points."""
        rss_dbm, codes = self._begin(X, y)
        settings = self.get_params()
        pca = VariancePca(share=settings.pop("share"), n_components=settings.pop("n_components"))
        self.steps_ = [pca]
        self._train(self.kind(**settings), pca.fit_transform(rss_dbm), codes)
        return self


class PcaKnn(Reduced):
    """PCA, then `Knn`."""

    kind = Knn

    def __init__(
        self, *, share: float = 0.85, n_components: int | None = None, k: int = 1, p: float = 2.0
    ) -> None:
        super().__init__(share=share, n_components=n_components)
        self.k = k
        self.p = p


class PcaSvm(Reduced):
    """PCA, then `Svm`."""

    kind = Svm

    def __init__(
        self,
        *,
        share: float = 0.85,
        n_components: int | None = None,
        kernel: str = "linear",
        scheme: str = "ovo",
        c: float = 1.0,
    ) -> None:
        super().__init__(share=share, n_components=n_components)
        self.kernel = kernel
        self.scheme = scheme
        self.c = c


class PcaTree(Reduced):
    """PCA, then `Tree`."""

    kind = Tree

    def __init__(
        self, *, share: float = 0.85, n_components: int | None = None, random_state: Any = None
    ) -> None:
        super().__init__(share=share, n_components=n_components)
        self.random_state = random_state


class PcaForest(Reduced):
    """PCA, then `Forest`."""

    kind = Forest

    def __init__(
        self,
        *,
        share: float = 0.85,
        n_components: int | None = None,
        n_trees: int = 32,
        random_state: Any = None,
    ) -> None:
        super().__init__(share=share, n_components=n_components)
        self.n_trees = n_trees
        self.random_state = random_state
