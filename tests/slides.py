"""Small slide files for tests."""

import io
import struct
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
import tifffile
from PIL import Image

from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import TissueClass
from ml.outlines.formats.reading import read_outline_file
from ml.outlines.raster import ClassMap

PROTOCOL_FILE = Path(__file__).parent.parent / "webapp/operations/demo_protocol.toml"
CLASSES = {"Carcinoma": TissueClass.LESION, "Benign glands": TissueClass.OTHER_EPITHELIUM}


def write_slide(path, pixels, mpp=0.5, compression="jpeg"):
    resolution = {"resolution": (1e4 / mpp, 1e4 / mpp), "resolutionunit": "centimeter"} if mpp else {}
    tifffile.imwrite(path, pixels, tile=(256, 256), photometric="rgb", compression=compression, **resolution)
    return path


def pink(width, height):
    return np.full((height, width, 3), (220, 150, 200), np.uint8)


def picture(width, height, seed=0):
    """Smooth, so that it survives JPEG, and different everywhere and in each channel."""
    coarse = np.random.default_rng(seed).integers(60, 250, (height // 64 + 2, width // 64 + 2, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def write_aperio(path, pixels, header="MPP = 0.5", compression="jpeg", compressionargs=None, **options):
    """With a label and a macro image."""
    plain = {"photometric": "rgb", "metadata": None}
    with tifffile.TiffWriter(path) as tiff:
        tiled = {"tile": (240, 240), "compression": compression, "compressionargs": compressionargs, **plain}
        tiff.write(pixels, description=f"Aperio Image Library\n|{header}", **tiled, **options)
        tiff.write(pixels[::16, ::16], description="Aperio Image Library\nthumbnail", **plain)
        tiff.write(cv2.resize(pixels, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), **tiled)
        for kind, name in ((1, "label"), (9, "macro")):
            tiff.write(
                picture(96, 64, kind), description=f"Aperio Image Library\n{name} 96x64", subfiletype=kind, **plain
            )
    return path


def write_mrxs(path, pixels, is_scanned=lambda column, row: True, mpp=0.25):
    """Three levels of 256 px tiles on a white canvas. Only the tiles that `is_scanned` are stored."""
    rows, columns, slide_id = pixels.shape[0] // 256, pixels.shape[1] // 256, "0" * 32
    scanned = np.array([[is_scanned(column, row) for column in range(columns)] for row in range(rows)])
    pixels = np.where(scanned.repeat(256, 0).repeat(256, 1)[..., None], pixels, 255).astype(np.uint8)
    data, pages, settings = b"", [], ""
    for level, step in enumerate((1, 2, 4)):
        entries = []
        for row, column in np.ndindex(rows // step, columns // step):
            row, column = row * step, column * step
            if scanned[row : row + step, column : column + step].any():
                part = pixels[row * 256 : (row + step) * 256, column * 256 : (column + step) * 256]
                jpeg = simplejpeg.encode_jpeg(cv2.resize(part, (256, 256), interpolation=cv2.INTER_AREA), 95)
                entries.append(struct.pack("<4I", row * columns + column, len(data), len(jpeg), 0))
                data += jpeg
        pages.append(struct.pack("<2I", len(entries), 0) + b"".join(entries))
        settings += (
            f"[LEVEL_{level}]\nIMAGE_CONCAT_FACTOR={min(level, 1)}\nOVERLAP_X=0\nOVERLAP_Y=0\nIMAGE_FORMAT=JPEG\n"
            f"MICROMETER_PER_PIXEL_X={mpp * step}\nMICROMETER_PER_PIXEL_Y={mpp * step}\n"
            "IMAGE_FILL_COLOR_BGR=16777215\nDIGITIZER_WIDTH=256\nDIGITIZER_HEIGHT=256\n"
        )
    table = len(f"01.02{slide_id}") + 8
    starts = np.cumsum([table + 4 * len(pages), *(8 + len(page) for page in pages)])[:-1]
    index = f"01.02{slide_id}".encode() + struct.pack("<5I", table, table, *starts)
    index += b"".join(struct.pack("<2I", 0, start + 8) + page for start, page in zip(starts, pages, strict=True))
    settings += (
        f"[GENERAL]\nSLIDE_ID={slide_id}\nIMAGENUMBER_X={columns}\nIMAGENUMBER_Y={rows}\nOBJECTIVE_MAGNIFICATION=20\n"
        "[DATAFILE]\nFILE_COUNT=1\nFILE_0=Data0000.dat\n[HIERARCHICAL]\nINDEXFILE=Index.dat\nHIER_COUNT=1\n"
        "NONHIER_COUNT=0\nHIER_0_NAME=Slide zoom level\nHIER_0_COUNT=3\n"
    ) + "".join(f"HIER_0_VAL_{level}_SECTION=LEVEL_{level}\n" for level in range(3))
    (folder := path.with_suffix("")).mkdir(parents=True)
    for name, content in (("Slidedat.ini", settings.encode()), ("Index.dat", index), ("Data0000.dat", data)):
        (folder / name).write_bytes(content)
    path.write_bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(pixels[::16, ::16])))
    return path


def decoded(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB"))


def damage_tile(path, level, index):
    with tifffile.TiffFile(path) as tiff:
        offset = tiff.pages[level].dataoffsets[index]
    with open(path, "r+b") as file:
        file.seek(offset + 2)
        file.write(b"\xff" * 400)


def labelled_from_file(path, center="north"):
    shapes = read_outline_file(path.with_suffix(".geojson")).marks
    outlines = ClassMap((drawn.shape, CLASSES.get(drawn.label, TissueClass.NON_EPITHELIUM)) for drawn in shapes)
    return LabelledSlide(
        path,
        0.5,
        path.stem.split("-")[0],
        outlines,
        is_exhaustive=True,
        center=center,
        labels=[drawn.label for drawn in shapes],
    )


def square(left, top, side):
    right, bottom = left + side, top + side
    return {
        "type": "Polygon",
        "coordinates": [[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]],
    }
