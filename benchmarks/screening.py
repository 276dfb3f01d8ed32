"""Screen one slide with Lamina and with TIAToolbox, and check that block cuts do not move scores."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import PEERS, lamina, model_folder, peer_python, run
from ml.detectors.patch_classifier.features import run_network
from ml.detectors.patch_classifier.recipes import LAYOUT
from ml.detectors.patch_classifier.scorer import PatchScorer
from ml.detectors.registry import load_model
from ml.progress import Unwatched
from ml.slides.box import Box
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from ml.slides.tissue import tissue_patches

PEER_PART_SIDE = 20  # patches
SMALL_BLOCKS = replace(LAYOUT, largest=LAYOUT.largest // 6)


def block_dependence(model: int, grid: PatchGrid, tissue: NDArray[np.bool_]) -> float:
    """The largest change of the network's probability when the slide is cut into far smaller blocks."""
    scorer = load_model(model_folder(model)).scorer
    assert isinstance(scorer, PatchScorer)
    usual = run_network(scorer.engine, grid, tissue, Unwatched())
    small = run_network(scorer.engine, grid, tissue, Unwatched(), SMALL_BLOCKS)
    return float(np.abs(usual.table[usual.row_of, 0] - small.table[small.row_of, 0]).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", type=Path)
    parser.add_argument("--model", type=int, required=True, help="a model in LAMINA_HOME")
    arguments = parser.parse_args()
    python = peer_python("tiatoolbox", "tiatoolbox==2.1.3")
    slide = open_slide(arguments.slide)
    assert slide.mpp is not None
    grid = PatchGrid(slide, slide.mpp)
    tissue = tissue_patches(grid)

    with tempfile.TemporaryDirectory() as scratch:
        ours = lamina("screen", arguments.slide, "--model", arguments.model, "--out", scratch)
        row, column = np.median(np.argwhere(tissue), axis=0).astype(int).tolist()
        part = np.zeros(grid.shape, np.uint8)
        part[Box(column, row, column, row).grown(PEER_PART_SIDE // 2).within(grid.box).slices] = 1
        np.save(mask := Path(scratch, "part.npy"), part)
        peer = run(python, PEERS / "tiatoolbox_screen.py", arguments.slide, model_folder(arguments.model), mask).value

    seconds, peer_seconds = ours.value[0]["seconds"], peer["seconds"] / peer["patches"] * tissue.sum()
    print(f"Tissue patches: {tissue.sum()}")
    print(f"TIAToolbox: {peer_seconds:.0f} s, from {peer['seconds']:.1f} s for {peer['patches']} patches")
    print(f"Lamina: {seconds:.1f} s ({ours.seconds:.1f} s with start-up), peak memory {ours.peak_gb:.2f} GB")
    print(f"Ratio: {peer_seconds / seconds:.1f}x")
    print(f"Largest change of probability with other blocks: {block_dependence(arguments.model, grid, tissue):.4f}")


if __name__ == "__main__":
    main()
