"""The one slide interface.

Coordinate spaces, all with their origin at the top left of the full canvas:

- `_px`: level-0 pixels. Everything that Lamina stores is in this frame.
- scaled: level-0 pixels divided by a `downsample`. Regions are asked for in this frame, so that
  neighbouring regions share one pixel grid.
- level: the pixels of one stored level, private to the readers.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.errors import InvalidInput
from ml.slides.box import Box
from ml.slides.stored_tiles import StoredTiles

Pixels = NDArray[np.uint8]  # height x width x RGB, as the scanner stored it

GLASS = 243
PLAUSIBLE_MPP = (0.05, 10.0)  # 72 and 96 dpi, and values 100 times off, fall outside
LEVEL_TOLERANCE = 1.01
DECODER_SHRINKS = (8, 4, 2)  # a decoder gives these at a fraction of the cost of decoding whole
LARGEST_READ = 4096  # level pixels a side, which bounds memory on slides with no pyramid


def plausible_mpp(mpp: float | None) -> float | None:
    """The scale if a microscope could have it, else None."""
    return mpp if mpp is not None and PLAUSIBLE_MPP[0] <= mpp <= PLAUSIBLE_MPP[1] else None


def square_mpp(across: float | None, down: float | None) -> float | None:
    """A file's scale, which is unknown too where its two directions disagree."""
    return None if across and down and not math.isclose(across, down, rel_tol=0.03) else plausible_mpp(across)


def checked_mpp(typed: str) -> float:
    """A scale as someone typed it, with a decimal point or comma and perhaps its unit."""
    match = re.fullmatch(
        r"(\d*[.,]?\d+(?:e[+-]?\d+)?) *(?:[uµμ]m(?: */ *(?:px|pixel))?)?", typed.strip(), re.IGNORECASE
    )
    if match and (mpp := plausible_mpp(float(match[1].replace(",", ".")))):
        return mpp
    raise InvalidInput(f"The scale must be from {PLAUSIBLE_MPP[0]} to {PLAUSIBLE_MPP[1]:g} µm/px, not “{typed}”.")


@dataclass(frozen=True)
class Level:
    width: int
    height: int
    downsample: float

    @classmethod
    def of(cls, full: tuple[int, int], size: tuple[int, int], downsample: float) -> "Level":
        """A level that is a power of two smaller but for rounding has exactly that downsample."""
        power = 2.0 ** round(math.log2(downsample))
        is_rounded = all(abs(whole / power - side) <= 1 for whole, side in zip(full, size, strict=True))
        return cls(*size, power if is_rounded else downsample)


class Slide(ABC):
    """An open slide, safe to read from several threads."""

    format: str
    levels: tuple[Level, ...]
    mpp: float | None
    stored: Mapping[int, StoredTiles] = {}  # the levels, by index, whose tiles can be read directly
    stored_tile_side: int | None = None
    is_tiled = True  # or else any pixel costs decoding them all
    colour_profile: bytes | None = None  # ICC
    # These two can identify the patient.
    metadata: Mapping[str, str] = {}
    associated_names: tuple[str, ...] = ()

    @property
    def width_px(self) -> int:
        return self.levels[0].width

    @property
    def height_px(self) -> int:
        return self.levels[0].height

    @property
    def scanned_px(self) -> Box:
        """The part of the canvas that was scanned. Some programs count from its corner."""
        return self.bounds(1)

    @abstractmethod
    def decode(self, index: int, box: Box) -> Pixels:
        """Pixels of a box that lies inside a level; raises UnreadableRegion."""

    def associated_image(self, name: str) -> Pixels:
        """The label, macro image or other picture of one of the `associated_names`."""
        raise KeyError(name)

    def read_level(self, index: int, box: Box, shrink: int = 1) -> Pixels:
        """Pixels of a box inside a level, or inside that level shrunk by one of the DECODER_SHRINKS."""
        tiles = self.stored.get(index)
        if tiles and tiles.is_for_detectors and (pixels := tiles.read(box, shrink)) is not None:
            return pixels
        return _shrunk_to(box, self.decode(index, box.scaled(shrink)))

    def bounds(self, downsample: float) -> Box:
        """The whole slide in the scaled frame."""
        return Box(0, 0, math.ceil(self.width_px / downsample), math.ceil(self.height_px / downsample))

    def level_for(self, downsample: float) -> int:
        """The coarsest level that has the detail asked for."""
        fitting = (i for i, level in enumerate(self.levels) if level.downsample <= downsample * LEVEL_TOLERANCE)
        return max(fitting, default=0)

    def read_region(self, box: Box, downsample: float) -> Pixels:
        """Pixels of a box in the scaled frame, with glass beyond the slide's edge."""
        index = self.level_for(downsample)
        shrink = downsample / self.levels[index].downsample
        inside, largest = box.within(self.bounds(downsample)), max(1, int(LARGEST_READ / shrink))
        if index in self.stored and list(inside.pieces(largest)) == [box]:  # spares a tile two copies
            return np.require(self._read_shrunk(index, box, shrink), requirements=("C", "W"))
        region = np.full((box.height, box.width, 3), GLASS, np.uint8)
        for piece in inside.pieces(largest):
            region[piece.slices_in(box)] = self._read_shrunk(index, piece, shrink)
        return region

    def read_for_display(self, box: Box, downsample: float) -> Pixels:
        """As `read_region`, but the decoder shrinks whatever it can."""
        index = self.level_for(downsample)
        level, tiles = self.levels[index], self.stored.get(index)
        shrink = downsample / level.downsample
        if tiles and shrink in DECODER_SHRINKS:
            is_inside = box == box.within(Box(0, 0, int(level.width // shrink), int(level.height // shrink)))
            if is_inside and (pixels := tiles.read(box, int(shrink))) is not None:
                return np.require(pixels, requirements=("C", "W"))
        return self.read_region(box, downsample)

    def _read_shrunk(self, index: int, box: Box, shrink: float) -> Pixels:
        if shrink.is_integer():
            level = self.levels[index]
            offered = DECODER_SHRINKS if index in self.stored else ()
            first = next((by for by in offered if shrink % by == 0 and by <= min(level.width, level.height)), 1)
            return _shrunk_to(box, self._read_padded(index, box.scaled(int(shrink) // first), first))
        # Pillow takes a fractional source box, so a pixel is the same in whichever region it is read.
        left, top, right, bottom = (edge * shrink for edge in box)
        source = Box(int(left), int(top), int(right), int(bottom)).grown(math.ceil(shrink) + 1)
        exact = (left - source.left, top - source.top, right - source.left, bottom - source.top)
        image = Image.fromarray(self._read_padded(index, source))
        return np.asarray(image.resize((box.width, box.height), Image.Resampling.HAMMING, exact))

    def _read_padded(self, index: int, box: Box, shrink: int = 1) -> Pixels:
        """Repeat the edge: levels are rounded down, so the last scaled pixel can lie past one."""
        width, height = self.levels[index].width // shrink, self.levels[index].height // shrink
        left, top = min(max(box.left, 0), width - 1), min(max(box.top, 0), height - 1)
        stored = Box(left, top, min(box.right, width), min(box.bottom, height))
        pixels = self.read_level(index, stored, shrink)
        if stored == box:
            return pixels
        rows = np.clip(np.arange(box.top, box.bottom) - top, 0, stored.height - 1)
        columns = np.clip(np.arange(box.left, box.right) - left, 0, stored.width - 1)
        return pixels.take(rows, axis=0).take(columns, axis=1)


def _shrunk_to(box: Box, pixels: Pixels) -> Pixels:
    if pixels.shape[:2] == (box.height, box.width):
        return pixels
    return np.asarray(cv2.resize(pixels, (box.width, box.height), interpolation=cv2.INTER_AREA))
