"""Screen slides with the segmenter, against two DenseNets in plain torch over all tissue read through OpenSlide."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import openslide
import torch

from benchmarks.harness import lamina
from ml.detectors.segmenter.network import CellNetwork
from ml.detectors.segmenter.recipes import PUBLISHED
from ml.detectors.segmenter.tasks import tasks_of
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from ml.slides.tissue import tissue_patches

TIMED_BLOCKS, BLOCK_SIDES = 4, (4, 8)  # patches


def plain_seconds_a_patch(path: Path, grid: PatchGrid, tissue: np.ndarray, patches: int) -> float:
    """On blocks amid the tissue. Speed does not depend on the weights, so they are random."""
    networks, slide = [CellNetwork(task).eval() for task in tasks_of(PUBLISHED)], openslide.OpenSlide(path)
    layout, (row, column) = networks[0].layout, np.median(np.argwhere(tissue), axis=0).astype(int).tolist()
    side = patches * layout.patch_side + 2 * layout.margin
    times = []
    for block in range(TIMED_BLOCKS + 1):
        started, corner = time.perf_counter(), ((column + block * patches) * grid.cell_px, row * grid.cell_px)
        region = slide.read_region(corner, 0, [side * grid.cell_px // layout.patch_side] * 2)  # type: ignore[arg-type]
        pixels = torch.from_numpy(np.array(region.convert("RGB").resize((side, side))))[None]
        with torch.no_grad():
            for network in networks:
                network.log_chances(pixels)
        times.append(time.perf_counter() - started)
    return float(np.mean(times[1:])) / patches**2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slides", type=Path, nargs="+")
    parser.add_argument("--model", type=int, required=True, help="a segmenter in LAMINA_HOME")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:  # first, while this process is small: its child inherits its peak
        ours = [lamina("screen", path, "--model", arguments.model, "--out", scratch) for path in arguments.slides]
    for path, ran in zip(arguments.slides, ours, strict=True):
        slide = open_slide(path)
        tissue = tissue_patches(grid := PatchGrid(slide, slide.mpp or 0))
        plain = min(plain_seconds_a_patch(path, grid, tissue, side) for side in BLOCK_SIDES) * tissue.sum()
        seconds = ran.value[0]["seconds"]
        print(f"{path.name}: {tissue.sum()} patches, plain {plain:.0f} s, Lamina {seconds:.1f} s", end=", ")
        print(f"{plain / seconds:.1f}x, peak memory {ran.peak_gb:.2f} GB")


if __name__ == "__main__":
    main()
