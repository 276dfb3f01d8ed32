"""Whether a patch is like any that trained the model, by its distance from a few prototypes of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FAMILIARITY_FILE = "familiarity.safetensors"
PROTOTYPES = 32
USUAL_SHARE = 0.95  # of the validation patients' patches count as familiar


@dataclass(frozen=True)
class Familiarity:
    mean: NDArray[np.float32]
    spread: NDArray[np.float32]
    prototypes: NDArray[np.float32]
    reach: NDArray[np.float32]  # one number

    def distances(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """From each patch to each prototype, by as many of its last features as the prototypes have."""
        scaled = (features[:, -len(self.mean) :] - self.mean) / self.spread
        squares = (scaled**2).sum(1, keepdims=True) - 2 * scaled @ self.prototypes.T + (self.prototypes**2).sum(1)
        return np.asarray(np.sqrt(squares.clip(0) / len(self.mean)), np.float32)

    @classmethod
    def of(cls, around: NDArray[np.float32], validation: NDArray[np.float32]) -> "Familiarity":
        from sklearn.cluster import KMeans  # screening does without scikit-learn, which is slow to import

        mean, spread = around.mean(0), around.std(0) + around.std(0).mean() / 4 + 1e-6
        count = max(1, min(PROTOTYPES, len(np.unique(around, axis=0)) // 10))
        prototypes = KMeans(count, random_state=0).fit((around - mean) / spread).cluster_centers_
        nearest = cls(mean, spread, prototypes, np.zeros(1, np.float32)).distances(validation).min(1)
        return cls(mean, spread, prototypes, np.quantile(nearest, [USUAL_SHARE]).clip(1e-6).astype(np.float32))
