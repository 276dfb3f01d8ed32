"""How well lesion, other epithelium and non-epithelium are told apart, within the outlines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def class_figures(confusion_um2: NDArray[Any]) -> dict[str, Any]:
    """Rows are the outlined classes and columns the given ones. A class that was never outlined has no accuracy."""
    accuracies = [float(row[at] / row.sum()) if row.sum() else None for at, row in enumerate(confusion_um2)]
    known = [accuracy for accuracy in accuracies if accuracy is not None]
    return {
        "confusion_um2": confusion_um2.round().tolist(),
        "accuracies": accuracies,
        "mean_accuracy": float(np.mean(known)) if known else None,
    }
