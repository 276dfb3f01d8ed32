"""Training and screening with both detectors on this machine's best device, against plain torch on the same device.

It needs only ml/, and generates its slides. The weights are random, which changes no speed.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import openslide
import timm
import torch

from ml.detectors.interface import TrainingRequest
from ml.detectors.networks.blocks import plan_blocks, read_blocks
from ml.detectors.networks.network import BlockNetwork, TorchEngine
from ml.detectors.patch_classifier.examples import choose_places
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.detectors.patch_classifier.network_training import train_network
from ml.detectors.patch_classifier.recipes import LAYOUT, RECIPES
from ml.detectors.segmenter.network import CellNetwork
from ml.detectors.segmenter.recipes import RECIPES as SEGMENTER_RECIPES
from ml.detectors.segmenter.tasks import tasks_of
from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import TissueClass
from ml.outlines.formats.reading import read_outline_file
from ml.outlines.geometry import Shape
from ml.outlines.raster import ClassMap
from ml.progress import Unwatched
from ml.synthetic import MPP, PINK, write_synthetic_slide
from ml.training.precision import GPU_BATCH_FACTOR, best_device

CLASSES = {"Carcinoma": TissueClass.LESION, "Benign glands": TissueClass.OTHER_EPITHELIUM}
CONTEXT_SIDE = 256  # of the published patch, at 2 µm/px


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def generated(path: Path, side_px: int) -> LabelledSlide:
    write_synthetic_slide(path, (side_px, side_px), PINK, True, 0)
    marks = read_outline_file(path.with_suffix(".geojson")).marks
    outlines = [
        (mark.shape, CLASSES.get(mark.called, TissueClass.NON_EPITHELIUM))
        for mark in marks
        if isinstance(mark.shape, Shape)
    ]
    return LabelledSlide(path, MPP, "patient", ClassMap(outlines), is_exhaustive=True)


def plain_patches_a_second(slide: LabelledSlide, batch_size: int, trains: bool) -> float:
    """Patch by patch in fp32, each read through OpenSlide with its context, and not augmented."""
    device, handle, rng = best_device(), openslide.OpenSlide(str(slide.path)), np.random.default_rng(0)
    network = timm.create_model(RECIPES["default"].backbone, num_classes=1).to(device).train(trains)
    optimizer = torch.optim.Adam(network.parameters())

    def step() -> None:
        corners = rng.integers(0, handle.dimensions[0] - 4 * CONTEXT_SIDE, (batch_size, 2)).tolist()
        pixels = np.stack([np.asarray(handle.read_region(at, 1, (CONTEXT_SIDE,) * 2).convert("RGB")) for at in corners])
        with torch.set_grad_enabled(trains):
            loss = network(torch.from_numpy(pixels).to(device).permute(0, 3, 1, 2) / 255).square().mean()
        if trains:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    return batch_size / float(np.median([seconds_for(step) for _ in range(5)][1:]))


def trained_patches_a_second(slide: LabelledSlide, steps: int) -> float:
    """The default recipe, with its augmentation and its checks on validation data."""
    recipe = replace(RECIPES["default"], passes=0, least_steps=steps)
    checks = choose_places([slide], 1, np.random.default_rng(0))
    network, request = PatchNetwork(recipe.backbone, recipe.stride), TrainingRequest("default", 0, 60)
    curves = []
    seconds = seconds_for(
        lambda: curves.append(train_network(network, [slide], checks, recipe, request, False, Unwatched()))
    )
    crops = curves[0][-1]["step"] * recipe.batch_size * (GPU_BATCH_FACTOR if torch.cuda.is_available() else 1)
    return crops * (recipe.crop_side / LAYOUT.patch_side) ** 2 / seconds


def scored_patches_a_second(slide: LabelledSlide, network: BlockNetwork) -> float:
    """In torch. On a CPU, screening uses OpenVINO, which is several times as fast."""
    engine, boxes = TorchEngine(network.eval()), plan_blocks(slide.tissue, network.layout)
    times = [
        seconds_for(lambda: [engine(block.pixels) for block in read_blocks(slide.grid, boxes, network.layout)])
        for _ in range(2)
    ]
    return float(slide.tissue.sum() / times[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=8192, help="of the slide, in pixels")
    parser.add_argument("--steps", type=int, default=80)
    arguments, recipe, on_gpu = parser.parse_args(), RECIPES["default"], torch.cuda.is_available()
    print(torch.cuda.get_device_name() if on_gpu else "There is no GPU, so this is the CPU.")
    with tempfile.TemporaryDirectory() as folder:
        slide, batch_size = generated(Path(folder, "slide.svs"), arguments.side), 64 if on_gpu else 8
        ours = {
            "Training": trained_patches_a_second(slide, arguments.steps),
            "Scoring": scored_patches_a_second(slide, PatchNetwork(recipe.backbone, recipe.stride)),
        }
        for name, rate in ours.items():
            plain = plain_patches_a_second(slide, batch_size, name == "Training")
            print(f"{name} the patch classifier: {rate:.0f} patches a second, plain {plain:.1f}, {rate / plain:.1f}x")
        segmenting = scored_patches_a_second(slide, CellNetwork(tasks_of(SEGMENTER_RECIPES["default"])[0]))
        print(f"A step of the segmenter: {segmenting:.0f} patches a second")


if __name__ == "__main__":
    main()
