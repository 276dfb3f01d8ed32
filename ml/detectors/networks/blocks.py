"""Shared computation: a network runs once over a block of many patches, with a margin around it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.errors import UnreadableRegion
from ml.prefetch import prefetched
from ml.slides.box import Box
from ml.slides.patch_grid import PatchGrid
from ml.slides.slide import GLASS, Pixels


@dataclass(frozen=True)
class Layout:
    """How a network is fed, in its own pixels."""

    patch_side: int
    margin: int  # it covers what the network sees, so that no score depends on where blocks are cut
    largest: int = 1200 * 64**2  # pixels of a block with its margin, which bounds memory

    def padded(self, patches: Box) -> Box:
        return patches.scaled(self.patch_side).grown(self.margin)

    def cost(self, *blocks: Box) -> int:
        return sum(box.width * box.height for box in map(self.padded, blocks))


@dataclass(frozen=True)
class Block:
    patches: Box
    pixels: Pixels  # with the margin
    unread: NDArray[np.bool_]  # for each patch, without the margin


def plan_blocks(wanted: NDArray[np.bool_], layout: Layout) -> list[Box]:
    """Cover the wanted patches, halving a block wherever that skips more glass than it adds margin."""
    narrowest = max(1, 2 * layout.margin // layout.patch_side)

    def cover(box: Box) -> list[Box]:
        inside = wanted[box.slices]
        rows, columns = np.flatnonzero(inside.any(1)).tolist(), np.flatnonzero(inside.any(0)).tolist()
        if not rows:
            return []
        box = Box(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1).moved(box.left, box.top)
        fits, is_narrow = layout.cost(box) <= layout.largest, max(box.width, box.height) <= narrowest
        if box.width == box.height == 1 or (fits and (is_narrow or wanted[box.slices].all())):
            return [box]
        if box.width >= box.height:
            cut = box.left + box.width // 2
            halves = cover(box._replace(right=cut)) + cover(box._replace(left=cut))
        else:
            cut = box.top + box.height // 2
            halves = cover(box._replace(bottom=cut)) + cover(box._replace(top=cut))
        return [box] if fits and layout.cost(box) <= layout.cost(*halves) else halves

    # Largest first, so that an engine sets its memory aside once.
    return sorted(cover(Box(0, 0, wanted.shape[1], wanted.shape[0])), key=layout.cost, reverse=True)


def read_blocks(grid: PatchGrid, boxes: list[Box], layout: Layout) -> Iterator[Block]:
    """The blocks in order; each is read while the one before is in use."""
    return prefetched(lambda box: read_block(grid, box, layout), boxes, ahead=2)


def read_block(grid: PatchGrid, patches: Box, layout: Layout) -> Block:
    side, scaled = layout.patch_side, layout.padded(patches)
    touched, downsample = scaled.covering(side, side), grid.cell_px / side
    unread = np.zeros((touched.height, touched.width), bool)
    try:
        pixels = grid.read(scaled, downsample)
    except UnreadableRegion:
        pixels = np.full((scaled.height, scaled.width, 3), GLASS, np.uint8)
        for patch in touched.pieces(1):
            box = patch.scaled(side).within(scaled)
            try:
                pixels[box.slices_in(scaled)] = grid.read(box, downsample)
            except UnreadableRegion:
                unread[patch.slices_in(touched)] = True
    return Block(patches, pixels, unread[patches.slices_in(touched)])
