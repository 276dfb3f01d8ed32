"""A GPU that runs out of memory is played by a network that refuses large inputs."""

import numpy as np
import pytest
import torch

from ml.detectors.networks.network import TorchEngine
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.errors import LaminaError
from ml.progress import Unwatched
from ml.training.loop import Lesson, Schedule, fit
from ml.training.sampling import Batch


def refusing_more_than(size):
    def refuse(_, inputs):
        if inputs[0].numel() > size:
            raise torch.OutOfMemoryError

    return refuse


def test_a_block_that_does_not_fit_is_halved_and_scores_the_same():
    network = PatchNetwork("test_resnet", 16).eval()
    pixels = np.random.default_rng(0).integers(0, 256, (9 * 64, 11 * 64, 3), np.uint8)
    whole = TorchEngine(network)(pixels)
    network.register_forward_pre_hook(refusing_more_than(pixels.size // 2))
    assert TorchEngine(network)(pixels) == pytest.approx(whole, abs=0.02 * float(whole.max()))
    network.register_forward_pre_hook(refusing_more_than(0))
    with pytest.raises(LaminaError, match="too little free memory"):
        TorchEngine(network)(pixels)


def test_a_batch_that_does_not_fit_goes_in_pieces_and_teaches_the_same():
    def trained(most):
        torch.manual_seed(0)
        (network := torch.nn.Linear(1, 1)).register_forward_pre_hook(refusing_more_than(most))
        batch = Batch(np.arange(8, dtype=np.float32)[:, None], np.zeros(8, np.uint8))
        groups = [{"params": list(network.parameters()), "lr": 0.01}]
        lesson = Lesson(network, groups, lambda _: batch, lambda x, _: network(x).float().square().mean(), lambda: 1.0)
        return fit(lesson, Schedule(16, 1e6), torch.device("cpu"), Unwatched())[-1]["training_loss"]

    assert trained(2) == pytest.approx(trained(8), rel=0.02)
