"""The trained network as OpenVINO graphs, for screening on a CPU."""

import contextlib
import copy
import io
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import nncf
import openvino
import torch

from ml.detectors.networks.network import BlockNetwork
from ml.slides.slide import Pixels

LARGEST_INT8_MEAN_SHIFT = 0.02


def float_graph(network: BlockNetwork) -> openvino.Model:
    side = 2 * (network.layout.patch_side + network.layout.margin)
    example = torch.zeros(1, side, side, 3, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):  # the tracer's, about its own future
        return openvino.convert_model(copy.deepcopy(network).cpu().eval(), example_input=example, input=[1, -1, -1, 3])


def save_graph(graph: openvino.Model, weights: Path) -> None:
    """Beside the network's weights."""
    openvino.save_model(graph, weights.with_suffix(".xml"), compress_to_fp16=False)


def int8_graph(graph: openvino.Model, samples: Sequence[Pixels]) -> openvino.Model:
    """Quantise, with ranges from sample blocks."""
    nncf.set_log_level(logging.ERROR)
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # that there is no CUDA
    # Weights of 7 bits: with 8, sums overflow on processors without VNNI, and scores would differ by machine.
    settings = nncf.AdvancedQuantizationParameters(overflow_fix=nncf.OverflowFix.ENABLE)
    dataset = nncf.Dataset([pixels[None] for pixels in samples])
    with contextlib.redirect_stdout(io.StringIO()):  # its progress bars
        return nncf.quantize(
            graph,
            dataset,
            subset_size=len(samples),
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=nncf.IgnoredScope(patterns=[".*head.*"], types=["AvgPool", "Concat"], validate=False),
            advanced_parameters=settings,
        )
