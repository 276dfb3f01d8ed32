"""The network on a CPU, in OpenVINO."""

from pathlib import Path

import numpy as np
import openvino
from numpy.typing import NDArray

from ml.slides.slide import Pixels


class CpuEngine:
    """OpenVINO runs what is not quantised in bf16 where the processor has it, and else in fp32."""

    def __init__(self, graph: openvino.Model | Path) -> None:
        # Pinning threads would put the web server and every worker on the same first cores.
        compiled = openvino.Core().compile_model(graph, "CPU", {"ENABLE_CPU_PINNING": False})
        self._request = compiled.create_infer_request()

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        features: NDArray[np.float32] = self._request.infer(pixels[None], share_inputs=True)[0][0]
        return features
