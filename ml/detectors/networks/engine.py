"""A trained network, ready to run on this machine.

torch and OpenVINO take seconds to import, so each is imported only where it is used: the web server needs neither,
and screening on a CPU needs only OpenVINO.
"""

from collections.abc import Callable
from ctypes.util import find_library
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ml.slides.slide import Pixels

if TYPE_CHECKING:
    from ml.detectors.networks.network import BlockNetwork

# From a block with its margin to row x column x feature, without the margin.
Engine = Callable[[Pixels], NDArray[np.float32]]


def files_of(weights: str) -> tuple[str, ...]:
    """A network has its weights for torch, and its graph for OpenVINO in two more files."""
    return tuple(str(Path(weights).with_suffix(suffix)) for suffix in (".safetensors", ".xml", ".bin"))


def engine_of(build: Callable[[], "BlockNetwork"], weights: Path) -> Engine:
    if find_library("cuda"):  # NVIDIA's driver
        from ml.detectors.networks.network import TorchEngine
        from ml.training.precision import best_device

        if best_device().type == "cuda":
            return TorchEngine(build().restored(weights))
    from ml.detectors.networks.cpu_engine import CpuEngine

    return CpuEngine(weights.with_suffix(".xml"))
