"""One contract for every reader, and the ways in which slide readers have failed."""

import hashlib
import json
import multiprocessing
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import openslide
import pytest
import tifffile
from PIL import Image, ImageCms

from ml.errors import InvalidInput, MissingParts, UnreadableRegion, UnreadableSlide
from ml.progress import Unwatched
from ml.slides import deepzoom
from ml.slides.archives import unpack
from ml.slides.box import Box
from ml.slides.discovery import files_under, find_slides, the_slide_in
from ml.slides.examination import examine
from ml.slides.opening import WithPyramid, open_slide
from ml.slides.patch_grid import PatchGrid
from ml.slides.pyramid import build_pyramid, first_missing_downsample
from ml.slides.slide import GLASS
from ml.slides.tissue import tissue_patches
from tests.slides import damage_tile, decoded, picture, pink, write_aperio, write_mrxs, write_slide

PIXELS = picture(2048, 1024)
IN_CENTIMETRES = {"resolution": (2e4, 2e4), "resolutionunit": "centimeter", "photometric": "rgb"}
OME_SCALE = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}


def write_ome(path, compression="jpeg"):
    with tifffile.TiffWriter(path, ome=True) as tiff:
        options = {"tile": (256, 256), "compression": compression, "photometric": "rgb"}
        tiff.write(PIXELS, subifds=1, metadata=OME_SCALE, **options)
        tiff.write(cv2.resize(PIXELS, (1024, 512), interpolation=cv2.INTER_AREA), subfiletype=1, **options)


def write_channels(path):
    planes, axes = PIXELS.transpose(2, 0, 1), {"axes": "CYX", **OME_SCALE}
    tifffile.imwrite(path, planes, tile=(256, 256), photometric="minisblack", metadata=axes, ome=True)


IN_JPEG_2000 = {"compression": 33005, "compressionargs": {"codecformat": "j2k"}}
WRITERS = {
    "aperio.svs": (lambda path: write_aperio(path, PIXELS), "OpenSlideReader"),
    "jpeg2000.svs": (lambda path: write_aperio(path, PIXELS, **IN_JPEG_2000), "OpenSlideReader"),
    "tiled.tiff": (lambda path: write_slide(path, PIXELS, compression="zlib"), "OpenSlideReader"),
    "mirax.mrxs": (lambda path: write_mrxs(path, PIXELS, mpp=0.5), "OpenSlideReader"),
    "jpeg2000.tiff": (lambda path: write_slide(path, PIXELS, compression="jpeg2000"), "LargeImageReader"),
    "pyramid.ome.tiff": (write_ome, "LargeImageReader"),
    "deflated.ome.tiff": (lambda path: write_ome(path, "zlib"), "LargeImageReader"),
    "channels.ome.tiff": (write_channels, "LargeImageReader"),
    "strips.tif": (lambda path: tifffile.imwrite(path, PIXELS, compression="lzw", **IN_CENTIMETRES), "PictureReader"),
    "16 bits.tif": (lambda path: tifffile.imwrite(path, PIXELS * np.uint16(257), **IN_CENTIMETRES), "PictureReader"),
    "region.png": (lambda path: Image.fromarray(PIXELS).save(path, dpi=(50800, 50800)), "PictureReader"),
    "region.JPG": (lambda path: Image.fromarray(PIXELS).save(path, dpi=(50800, 50800), quality=95), "PictureReader"),
}


@pytest.fixture(scope="module", params=WRITERS)
def path(request, tmp_path_factory):
    WRITERS[request.param][0](path := tmp_path_factory.mktemp("readers") / request.param)
    return path


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def shrunk(pixels, by):
    return cv2.resize(pixels, None, fx=1 / by, fy=1 / by, interpolation=cv2.INTER_AREA)


def stitched(slide, halvings):
    level, tiles = deepzoom.top_level(slide) - halvings, slide.bounds(deepzoom.tile_side(slide) << halvings)
    rows = [[decoded(deepzoom.tile_jpeg(slide, level, x, y)) for x in range(tiles.right)] for y in range(tiles.bottom)]
    return np.vstack([np.hstack(row) for row in rows])


def test_every_reader_keeps_the_contract(path):
    slide = examine(path).slide
    assert type(slide).__name__ == WRITERS[path.name][1]
    assert (slide.width_px, slide.height_px, slide.mpp) == (2048, 1024, pytest.approx(0.5))
    for halvings in range(5):
        assert difference(stitched(slide, halvings), shrunk(PIXELS, 2**halvings)) < 3 + 2.5 * halvings
        box = Box(33, 17, 100, 60)
        assert difference(slide.read_region(box, 2**halvings), shrunk(PIXELS, 2**halvings)[box.slices]) < 4
    assert (slide.read_region(Box(2040, -8, 2060, 8), 1)[:8] == GLASS).all()
    assert decoded(deepzoom.thumbnail_jpeg(slide, 320)).shape == (160, 320, 3)
    assert decoded(deepzoom.tile_jpeg(slide, 0, 0, 0)).shape == (1, 1, 3)
    boxes = list(slide.bounds(1).pieces(300))
    with ThreadPoolExecutor(4) as pool:
        for box, pixels in zip(boxes, pool.map(lambda box: slide.read_region(box, 1), boxes), strict=True):
            assert difference(pixels, PIXELS[box.slices]) < 3


@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_cut_off_file_is_refused_whatever_its_format(path, tmp_path, kept):
    WRITERS[path.name][0](cut := tmp_path / path.name)
    largest = max(files_under(tmp_path), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[: int(largest.stat().st_size * kept)])
    with pytest.raises(UnreadableSlide, match=r"(?i)cut off|damaged"):
        examine(cut)


def test_the_real_files(test_data):
    described = json.loads((test_data / "slides/manifest.json").read_bytes())["files"]
    slides, refused = find_slides(files_under(test_data / "slides")), {}
    assert len(slides) == 16
    for path in slides:
        facts = described[name := str(path.relative_to(test_data / "slides"))]
        try:
            slide = examine(path).slide
        except UnreadableSlide as error:
            refused[name.split("/")[-2]] = str(error)
            continue
        if name.startswith("ome"):  # the manifest has the mean of large-image's thumbnail, which skips pixels
            size, colour = [512, 512], [tifffile.imread(path).mean()] * 3
        else:
            known = described["dicom/boxes/boxes_0.dcm"] if "dicom" in name else facts
            peer = known["openslide"] if known["openslide"]["opens"] else known["large_image"]
            size, colour = peer["dimensions"], peer["thumb_mean_rgb"]
        assert [slide.width_px, slide.height_px] == size, name
        downsample = 4 if size[0] > 1000 else 1
        assert slide.read_region(slide.bounds(downsample), downsample).mean((0, 1)) == pytest.approx(colour, abs=2.5), (
            name
        )
    assert refused.keys() == {"czi", "mrxs-incomplete", "cmu-ybr-full"}
    assert "incomplete" in refused["mrxs-incomplete"]
    assert "YBR_FULL" in refused["cmu-ybr-full"]


def test_a_slide_with_bounds_has_one_frame(test_data):
    slide = open_slide(test_data / "slides/tiff/no_dzi.tif")
    assert (slide.bounds(1), slide.scanned_px.height) == (Box(0, 0, 3072, 3968), 3456)


def test_unscanned_areas_are_background_and_not_tissue(tmp_path):
    path = write_mrxs(tmp_path / "a.mrxs", pink(4096, 2048), lambda x, y: y >= 4 and x in (4, 5, 10, 11))
    slide = open_slide(path)
    assert (slide.format, slide.bounds(1), slide.scanned_px) == ("mirax", (0, 0, 4096, 2048), (1024, 1024, 3072, 2048))
    assert np.asarray(openslide.OpenSlide(path).read_region((0, 0), 0, (9, 9))).max() == 0
    assert decoded(deepzoom.tile_jpeg(slide, 12, 0, 0)).min() == 255
    assert np.argwhere(tissue_patches(PatchGrid(slide, slide.mpp))).tolist() == [[2, 2], [2, 5], [3, 2], [3, 5]]
    assert decoded(deepzoom.thumbnail_jpeg(slide, 128))[32, [8, 64]] == pytest.approx(
        np.array([(220, 150, 200), [255] * 3]), abs=4
    )


@pytest.mark.parametrize("missing", ["Data0000.dat", "Index.dat", "Slidedat.ini"])
def test_an_incomplete_mrxs_names_what_is_missing(tmp_path, missing):
    path = write_mrxs(tmp_path / "a.mrxs", PIXELS)
    (tmp_path / "a" / missing).unlink()
    with pytest.raises(MissingParts, match=missing):
        examine(path)


def test_the_scale_never_comes_from_the_objective(tmp_path):
    assert open_slide(write_aperio(tmp_path / "a.svs", PIXELS, "AppMag = 20|MPP = 0.23")).mpp == 0.23
    assert open_slide(write_aperio(tmp_path / "b.svs", PIXELS, "AppMag = 20")).mpp is None
    Image.fromarray(PIXELS).save(tmp_path / "c.jpg", dpi=(96, 96))
    assert open_slide(tmp_path / "c.jpg").mpp is None


def test_a_transparent_picture_lies_on_white(tmp_path):
    Image.new("RGBA", (40, 40)).save(tmp_path / "a.png")
    assert open_slide(tmp_path / "a.png").read_region(Box(0, 0, 40, 40), 1).min() == 255


def test_the_viewer_is_colour_corrected_and_detectors_are_not(tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = (profile.index(tag) for tag in (b"rXYZ", b"bXYZ"))
    profile[red : red + 4], profile[blue : blue + 4] = b"bXYZ", b"rXYZ"  # a scanner with red and blue swapped
    slide = open_slide(write_aperio(tmp_path / "a.svs", PIXELS, iccprofile=bytes(profile)))
    assert difference(slide.read_region(slide.bounds(1), 1), PIXELS) < 3
    for halvings in (0, 1):
        assert difference(stitched(slide, halvings), shrunk(PIXELS, 2**halvings)[..., ::-1]) < 5


def test_a_real_profile_is_applied_as_little_cms_applies_it(test_data):
    path = test_data / "slides/svs/luna-jp2k-ycbcr-icc.svs"
    peer, slide = openslide.OpenSlide(path), open_slide(path)
    stored = peer.read_region((0, 0), peer.level_count - 1, peer.level_dimensions[-1]).convert("RGB")
    expected = ImageCms.profileToProfile(stored, peer.color_profile, ImageCms.createProfile("sRGB"))
    shown = decoded(deepzoom.thumbnail_jpeg(slide, 320)).mean((0, 1))
    assert shown == pytest.approx(np.mean(expected, (0, 1)), abs=1)
    assert np.abs(shown - np.mean(stored, (0, 1))).min() > 4


def test_a_missing_level_equals_openslides_pixels_shrunk(test_data):
    path = test_data / "slides/svs/CMU-1-Small-Region.svs"
    expected = shrunk(np.asarray(openslide.OpenSlide(path).read_region((960, 960), 0, (480, 480)).convert("RGB")), 2)
    assert difference(open_slide(path).stored[0].read(Box(480, 480, 720, 720), 2), expected) < 1


def test_real_jpeg_2000_is_shrunk_by_its_decoder_for_display_alone(test_data):
    slide = open_slide(path := test_data / "slides/svs/luna-jp2k-ycbcr-icc.svs")
    whole = np.asarray(openslide.OpenSlide(path).read_region((4400, 6200), 0, (1200, 800)))[..., :3]
    box, expected = Box(2200, 3100, 2800, 3500), shrunk(whole, 2)
    assert expected.std() > 20
    assert (
        difference(slide.read_region(box, 2), expected) < 0.5 < difference(slide.read_for_display(box, 2), expected) < 4
    )


def test_jpeg_2000_that_the_decoder_cannot_shrink_is_left_to_the_reader(tmp_path):
    ycbcr = write_aperio(tmp_path / "a.svs", PIXELS, **IN_JPEG_2000 | {"compression": 33003})
    assert open_slide(ycbcr).stored[0].read(Box(0, 0, 100, 100), 2) is None
    damage_tile(damaged := write_aperio(tmp_path / "b.svs", PIXELS, **IN_JPEG_2000), 0, 1)
    assert open_slide(damaged).stored[0].read(Box(0, 0, 100, 100), 2) is not None
    with pytest.raises(UnreadableRegion):
        open_slide(damaged).read_for_display(Box(100, 0, 200, 100), 2)


def test_a_forked_process_opens_its_own_handle(tmp_path):
    inherited = open_slide(path := write_slide(tmp_path / "a.tiff", PIXELS))
    assert open_slide(path) is inherited
    forking = multiprocessing.get_context("fork")
    is_shared = forking.Value("i", -1)
    child = forking.Process(target=lambda: setattr(is_shared, "value", open_slide(path) is inherited))
    child.start()
    child.join(30)
    assert is_shared.value == 0


@pytest.mark.parametrize(("name", "first"), [("flat.tiff", 4), ("flat.jpg", 1)])
def test_a_built_pyramid_shows_the_same_and_leaves_the_original(tmp_path, name, first):
    pixels, path = picture(4608, 3840), tmp_path / name
    write_slide(path, pixels) if name.endswith("tiff") else Image.fromarray(pixels).save(path, quality=95)
    before = hashlib.sha256(path.read_bytes()).digest()
    assert first_missing_downsample(open_slide(path)) == first
    build_pyramid(open_slide(path), tmp_path / "pyramid.tiff", Unwatched())
    slide = open_slide(WithPyramid(path, tmp_path / "pyramid.tiff"))
    assert (first_missing_downsample(slide), slide.bounds(1)) == (None, (0, 0, 4608, 3840))
    assert all(difference(stitched(slide, halvings), shrunk(pixels, 2**halvings)) < 9 for halvings in (1, 2, 3))
    assert hashlib.sha256(path.read_bytes()).digest() == before


def test_a_slide_of_several_files_comes_as_a_folder_or_a_zip(tmp_path):
    write_mrxs(tmp_path / "sent/a.mrxs", PIXELS)
    with zipfile.ZipFile(tmp_path / "a.ZIP", "w") as archive:
        for file in files_under(tmp_path / "sent"):
            archive.write(file, file.relative_to(tmp_path))
        archive.writestr("__MACOSX/sent/._a.mrxs", "")
    for given in ("sent", "a.ZIP"):
        with the_slide_in(tmp_path / given) as path:
            assert len(examine(path).parts) == 4


@pytest.mark.parametrize(
    ("name", "size", "spoil", "message"),
    [
        ("../out.svs", 1, bytes, "leads outside"),
        ("..\\out.svs", 1, bytes, "leads outside"),
        ("C:/out.svs", 1, bytes, "leads outside"),
        ("a.svs", 101 * 10**6, bytes, "too large"),
        ("a.svs", 10**6, lambda packed: packed[:-30], "cut off"),
        ("a.svs", 10**6, lambda packed: packed.replace(struct.pack("<I", 10**6), struct.pack("<I", 9)), "damaged"),
    ],
)
def test_a_bad_zip_leaves_nothing(tmp_path, name, size, spoil, message):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("first.svs", "x")
        archive.writestr(name, bytes(size))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InvalidInput, match=message):
        unpack(path, tmp_path / "unpacked")
    assert list(tmp_path.iterdir()) == [path]
