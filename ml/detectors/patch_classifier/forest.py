"""A random forest as plain arrays, so that a model file holds no pickle."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

if TYPE_CHECKING:  # screening does without scikit-learn, which is slow to import
    from sklearn.ensemble import RandomForestClassifier


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one table. A leaf is its own child on both sides."""

    roots: NDArray[np.int64]
    children: NDArray[np.int64]  # node x (left, right)
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]
    positive_share: NDArray[np.float64]

    @classmethod
    def from_classifier(cls, classifier: "RandomForestClassifier", first_feature: int = 0) -> "Forest":
        """The classifier saw only the features from `first_feature` on."""
        trees = [estimator.tree_ for estimator in classifier.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        return cls(
            roots,
            np.concatenate(children),
            np.concatenate([tree.feature.clip(0) + first_feature for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value[:, 0, 1] for tree in trees]),
        )

    def predict(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """The score of each row of features."""
        starts = np.arange(len(features))[:, None] * features.shape[1]  # flat indices are twice as quick
        nodes = np.tile(self.roots, (len(features), 1))
        while True:
            goes_right = features.take(starts + self.feature.take(nodes)) > self.threshold.take(nodes)
            following = self.children.take(2 * nodes + goes_right)
            if np.array_equal(following, nodes):
                return np.asarray(self.positive_share[nodes].mean(1), np.float32)
            nodes = following

    def joined(self, other: "Forest") -> "Forest":
        """The trees of both."""
        moved = asdict(other) | {name: getattr(other, name) + len(self.feature) for name in ("roots", "children")}
        return Forest(**{name: np.concatenate([mine, moved[name]]) for name, mine in asdict(self).items()})

    @property
    def is_sound(self) -> bool:
        """Whether every path ends, in a share."""
        nodes = np.arange(len(self.feature))[:, None]
        leads_on = ((self.children >= nodes) & (self.children < len(nodes))).all()
        return bool(leads_on and len(self.roots) and ((self.positive_share >= 0) & (self.positive_share <= 1)).all())

    def save(self, path: Path) -> None:
        save_file(asdict(self), path)

    @classmethod
    def load(cls, path: Path) -> "Forest":
        return cls(**load_file(path))
