"""Deep Zoom tiles and thumbnails as JPEG, in sRGB."""

import cv2
import numpy as np
import simplejpeg

from ml.slides.box import Box
from ml.slides.colour import correction_for
from ml.slides.slide import Pixels, Slide

JPEG_QUALITY = 85
DEFAULT_TILE_SIDE = 256


def tile_side(slide: Slide) -> int:
    """The slide's own tile size where it has one, so that a tile costs one stored tile."""
    side = slide.stored_tile_side
    return side if side and 128 <= side <= 1024 and side % 16 == 0 else DEFAULT_TILE_SIDE


def top_level(slide: Slide) -> int:
    """The Deep Zoom level at full resolution; level 0 is one pixel."""
    return (max(slide.width_px, slide.height_px) - 1).bit_length()


def tile_jpeg(slide: Slide, level: int, column: int, row: int) -> bytes | None:
    """One tile, without overlap, or None where the pyramid has no such tile."""
    if (halvings := top_level(slide) - level) < 0:
        return None
    downsample, side = 2.0**halvings, tile_side(slide)
    whole = Box(column * side, row * side, (column + 1) * side, (row + 1) * side)
    index = slide.level_for(downsample)
    tiles, stored = slide.stored.get(index), slide.levels[index]
    is_stored_whole = stored.downsample == downsample and whole.right <= stored.width and whole.bottom <= stored.height
    needs_no_change = is_stored_whole and not correction_for(slide.colour_profile)
    if tiles and tiles.side == side and needs_no_change and (jpeg := tiles.jpeg(column, row)):
        return jpeg
    box = whole.within(slide.bounds(downsample))
    return None if box.is_empty else region_jpeg(slide, box, downsample)


def thumbnail_jpeg(slide: Slide, longest_side: int) -> bytes:
    """Of the scanned area: the canvas around it can be many times its size."""
    scanned = slide.scanned_px
    downsample = 2.0 ** max(0, (max(scanned.width, scanned.height) // longest_side).bit_length() - 1)
    pixels = _shown_pixels(slide, scanned.covering(downsample, downsample), downsample)
    scale = min(1.0, longest_side / max(pixels.shape[:2]))
    size = (max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale)))
    return encode_jpeg(np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)))


def region_jpeg(slide: Slide, box: Box, downsample: float) -> bytes:
    return encode_jpeg(_shown_pixels(slide, box, downsample))


def encode_jpeg(pixels: Pixels) -> bytes:
    return bytes(simplejpeg.encode_jpeg(pixels, quality=JPEG_QUALITY, colorsubsampling="420"))


def _shown_pixels(slide: Slide, box: Box, downsample: float) -> Pixels:
    pixels = slide.read_for_display(box, downsample)
    correct = correction_for(slide.colour_profile)
    return correct(pixels) if correct else pixels
