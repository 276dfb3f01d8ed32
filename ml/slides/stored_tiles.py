"""The JPEG or JPEG 2000 tiles of a TIFF, read directly: several times faster than through OpenSlide."""

import io
import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import simplejpeg
import tifffile
from numpy.typing import NDArray
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from ml.errors import UnreadableRegion
from ml.slides.box import Box
from ml.slides.mosaic import mosaic

LARGEST_TILE_BYTES = 2**26
START_OF_IMAGE = b"\xff\xd8"
START_OF_CODESTREAM = b"\xff\x4f\xff\x51"
SECOND_COMPONENT_STEP = 46  # the byte of XRsiz, in the SIZ marker with which a codestream starts
JFIF_MARKER = b"\xff\xe0"
# Without this marker, decoders take Aperio's RGB-coded tiles for YCbCr and show green and magenta.
ADOBE_RGB_MARKER = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"


class StoredTiles(ABC):
    """One level of square tiles."""

    is_for_detectors = True  # whether a smaller size is the mean of the pixels that it stands for

    def __init__(self, path: Path, page: tifffile.TiffPage) -> None:
        self.side = page.tilewidth
        self._columns = -(-page.imagewidth // self.side)
        self._offsets = np.array(page.dataoffsets)
        self._lengths = np.array(page.databytecounts)
        self._file = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)

    def jpeg(self, column: int, row: int) -> bytes | None:
        """The tile as a whole JPEG file, or None where it takes decoding or the slide's reader."""
        return None

    def read(self, box: Box, shrink: int = 1) -> NDArray[np.uint8] | None:
        """Pixels of a box, or None where one of its tiles needs the slide's reader.

        With a `shrink` of 2, 4 or 8 the decoder itself scales down, and the box is in the scaled pixels.
        """
        side = self.side // shrink

        def tile_at(column: int, row: int) -> NDArray[np.uint8]:
            if (tile := self._decoded(column, row, shrink)).shape != (side, side, 3):
                raise ValueError("The tile has another size than its level states.")
            return tile

        try:
            return mosaic(box, side, side, tile_at)
        except (ValueError, IndexError, OSError, SyntaxError):
            return None

    @abstractmethod
    def _decoded(self, column: int, row: int, shrink: int) -> NDArray[np.uint8]: ...

    def _stored(self, column: int, row: int) -> bytes:
        """Empty where the file ends within the tile."""
        index = row * self._columns + column
        length = int(self._lengths[index])
        try:
            stored = os.pread(self._file, min(length, LARGEST_TILE_BYTES), int(self._offsets[index]))
        except OSError as error:
            raise UnreadableRegion(f"Part of the slide cannot be read: {error.strerror}.") from error
        return stored if len(stored) == length else b""


class JpegTiles(StoredTiles):
    def __init__(self, path: Path, page: tifffile.TiffPage) -> None:
        super().__init__(path, page)
        self._is_rgb = page.photometric == tifffile.PHOTOMETRIC.RGB
        tables = page.jpegtables[2:-2] if page.jpegtables else b""
        self._header = START_OF_IMAGE + (ADOBE_RGB_MARKER if self._is_rgb else b"") + tables

    def jpeg(self, column: int, row: int) -> bytes | None:
        stored = self._stored(column, row)
        # A JFIF marker says YCbCr, and decoders believe it before the Adobe marker.
        if stored[:2] != START_OF_IMAGE or (self._is_rgb and stored[2:4] == JFIF_MARKER):
            return None
        return self._header + stored[2:]

    def _decoded(self, column: int, row: int, shrink: int) -> NDArray[np.uint8]:
        jpeg, side = self.jpeg(column, row) or b"", self.side // shrink
        return np.asarray(simplejpeg.decode_jpeg(jpeg, min_height=side, min_width=side, min_factor=1))


class Jpeg2000Tiles(StoredTiles):
    """Aperio's. A smaller size skips the finest wavelets, which are most of the work."""

    is_for_detectors = False  # it is sharper and up to half a pixel off, which an eye misses and a network does not

    def __init__(self, path: Path, page: tifffile.TiffPage) -> None:
        super().__init__(path, page)
        self._is_ycbcr = page.compression == tifffile.COMPRESSION.APERIO_JP2000_YCBC

    def _decoded(self, column: int, row: int, shrink: int) -> NDArray[np.uint8]:
        stored = self._stored(column, row)
        # Pillow takes a bare codestream for YCbCr exactly when its second component is subsampled.
        if not stored.startswith(START_OF_CODESTREAM) or (stored[SECOND_COMPONENT_STEP] > 1) != self._is_ycbcr:
            raise ValueError("Only the slide's reader knows the tile's colours.")
        image = Jpeg2KImageFile(io.BytesIO(stored))
        if image.size != (self.side, self.side):
            raise ValueError("The tile has another size than its level states.")
        image.reduce = shrink.bit_length() - 1
        image.load()
        return np.asarray(image)


KINDS: dict[int, type[StoredTiles]] = {
    tifffile.COMPRESSION.JPEG: JpegTiles,
    tifffile.COMPRESSION.APERIO_JP2000_RGB: Jpeg2000Tiles,
    tifffile.COMPRESSION.APERIO_JP2000_YCBC: Jpeg2000Tiles,
}


def find_stored_tiles(path: Path, pages: Mapping[int, tifffile.TiffPage]) -> dict[int, StoredTiles]:
    """Of the levels' pages, by index, those that hold plain colour tiles in one of the KINDS."""
    return {
        index: KINDS[page.compression](path, page)
        for index, page in pages.items()
        if page.is_tiled
        and page.compression in KINDS
        and page.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR)
        and page.planarconfig == tifffile.PLANARCONFIG.CONTIG
        and page.samplesperpixel == 3
        and page.tilewidth == page.tilelength
    }
