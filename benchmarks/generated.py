"""Synthetic inputs of any size."""

from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import tifffile

from ml.slides.slide import Pixels
from ml.synthetic import PINK, PURPLE, write_synthetic_slide

TILE, MOTIF_PX = 256, 4096
APERIO_JPEG_2000 = 33005


def write_cohort(folder: Path, patients: int) -> Path:
    """So many at each of two centers, each with a lesion slide and a clear one; a quarter are for testing."""
    folder.mkdir()
    rows = ["slide,annotations,center,patient,split"]
    for seed in range(4 * patients):
        (center, staining), patient = (("north", PINK), ("south", PURPLE))[seed // 2 % 2], seed // 4
        write_synthetic_slide(folder / f"{seed}.svs", (2048, 2048), staining, bool(seed % 2), seed)
        rows.append(f"{seed}.svs,{seed}.geojson,{center},{patient},{'test' if patient % 4 == 3 else 'train'}")
    (manifest := folder / "manifest.csv").write_text("\n".join(rows))
    return manifest


def write_repeated(path: Path, across: int, down: int, mpp: float, is_jpeg_2000: bool) -> Path:
    """An Aperio file that repeats 2 x 2 mm of tissue. Each tile is coded once."""
    write_synthetic_slide(path, (MOTIF_PX, MOTIF_PX), PINK, True, 0)
    motif = tifffile.imread(path, key=0)

    def coded(tile: Pixels) -> bytes:
        return bytes(
            imagecodecs.jpeg2k_encode(tile, 40, codecformat="j2k")
            if is_jpeg_2000
            else imagecodecs.jpeg8_encode(tile, 80)
        )

    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        for downsample in (1, 4, 16):
            side = round(MOTIF_PX * 0.5 / mpp / downsample)
            level, count = cv2.resize(motif, (side, side), interpolation=cv2.INTER_AREA), side // TILE
            tiles = [
                [coded(tile.astype(np.uint8)) for tile in band.reshape(TILE, count, TILE, 3).swapaxes(0, 1)]
                for band in level.reshape(count, TILE, side, 3)
            ]
            tiff.write(
                (tile for band in tiles * down for tile in band * across),
                shape=(side * down, side * across, 3),
                dtype="uint8",
                tile=(TILE, TILE),
                photometric="rgb",
                compression=APERIO_JPEG_2000 if is_jpeg_2000 else "jpeg",
                description=f"Aperio Image Library\n|MPP = {mpp}",
                metadata=None,
            )
    return path
