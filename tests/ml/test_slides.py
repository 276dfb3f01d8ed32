import shutil

import numpy as np
import openslide
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.errors import InvalidInput, UnreadableRegion, UnreadableSlide
from ml.slides import deepzoom
from ml.slides.box import Box
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from ml.slides.slide import GLASS, checked_mpp
from ml.slides.tissue import tissue_patches
from tests.slides import damage_tile, decoded, pink, write_slide


@pytest.mark.parametrize(
    "name", ["slides/svs/CMU-1-Small-Region.svs", "slides/tiff/CMU-1-Small-Region.jpeg.tiff", "breast/jb/jb-01a.tiff"]
)
def test_stored_tiles_equal_openslides_pixels(test_data, name):
    slide = open_slide(test_data / name)
    expected = np.asarray(openslide.OpenSlide(test_data / name).read_region((0, 0), 0, (1100, 1100)).convert("RGB"))
    assert np.array_equal(slide.read_region(Box(130, 70, 1100, 1100), 1), expected[70:, 130:])
    side = deepzoom.tile_side(slide)
    tile = deepzoom.tile_jpeg(slide, deepzoom.top_level(slide), 3, 3)
    assert tile == slide.stored[0].jpeg(3, 3)
    assert np.array_equal(decoded(tile), expected[3 * side : 4 * side, 3 * side : 4 * side])


@pytest.mark.parametrize("name", ["CropBreastSlide.tiff", "boxes.tiff", "CMU-1-Small-Region.jpeg.tiff"])
def test_an_implausible_scale_is_unknown(test_data, name):
    assert open_slide(test_data / "slides/tiff" / name).mpp is None


def test_a_level_that_is_nearly_4_serves_4(test_data):
    assert open_slide(test_data / "slides/svs/luna-jp2k-ycbcr-icc.svs").level_for(4) == 1


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    pixels = np.random.default_rng(0).integers(0, 256, (601, 777, 3), np.uint8)
    return open_slide(write_slide(tmp_path_factory.mktemp("noise") / "noise.tiff", pixels, compression="zlib"))


@given(st.sampled_from([1, 2, 4, 1.3, 4.55, 0.97]), st.integers(-20, 190), st.integers(-20, 150), st.integers(1, 60))
def test_a_pixel_is_the_same_in_any_region(noise, downsample, left, top, side):
    outer, box = Box(-20, -20, 250, 210), Box(left, top, left + side, top + side)
    expected = noise.read_region(outer, downsample)[box.slices_in(outer)]
    assert np.abs(noise.read_region(box, downsample).astype(int) - expected).max() <= 1


def test_beyond_the_edge_is_glass(noise):
    assert (noise.read_region(Box(777, 0, 800, 10), 1) == GLASS).all()


def test_deep_zoom_tiles_have_the_standard_sizes(noise):
    sizes = {
        (10, 0, 0): (256, 256),
        (10, 3, 2): (89, 9),
        (9, 1, 1): (45, 133),
        (8, 0, 0): (151, 195),
        (0, 0, 0): (1, 1),
    }
    assert {tile: decoded(deepzoom.tile_jpeg(noise, *tile)).shape[:2] for tile in sizes} == sizes
    assert deepzoom.tile_jpeg(noise, 10, 4, 0) is None
    assert deepzoom.tile_jpeg(noise, 11, 0, 0) is None


def test_a_bad_tile_fails_alone(cohort, tmp_path):
    path = shutil.copy(cohort / "p0-clear.svs", tmp_path / "bad.svs")
    damage_tile(path, 0, 9)
    slide = open_slide(path)
    with pytest.raises(UnreadableRegion):
        slide.read_region(Box(256, 256, 512, 512), 1)
    beside = Box(512, 256, 768, 512)
    assert np.array_equal(slide.read_region(beside, 1), open_slide(cohort / "p0-clear.svs").read_region(beside, 1))


@pytest.mark.parametrize("content", [None, b"", b"not a slide"])
def test_errors_do_not_name_the_file(tmp_path, content):
    path = tmp_path / "MRN-12345.svs"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UnreadableSlide) as raised:
        open_slide(path)
    assert "12345" not in str(raised.value)


@pytest.mark.parametrize(("mpp", "cell_px"), [(0.5, 256), (0.499, 256), (0.2525, 512), (0.44, 288), (0.23, 560)])
def test_patch_size_goes_by_scale(noise, mpp, cell_px):
    assert PatchGrid(noise, mpp).cell_px == cell_px


def test_tissue_is_what_has_colour(tmp_path):
    pixels = pink(1024, 256)
    pixels[:, 256:512], pixels[:, 512:768], pixels[:, 768:] = 240, 0, (238, 220, 234)
    grid = PatchGrid(open_slide(write_slide(tmp_path / "a.tiff", pixels)), 0.5)
    assert tissue_patches(grid).tolist() == [[True, False, False, True]]


@pytest.mark.parametrize("typed", ["0.25", "0,25", " .25 ", "0.25 µm/px", "0,25um", "2.5E-01"])
def test_a_scale_as_people_type_it(typed):
    assert checked_mpp(typed) == 0.25


@pytest.mark.parametrize("typed", ["40x", "264.58", "0", "nan", "-0.5"])
def test_an_impossible_scale_is_refused(typed):
    with pytest.raises(InvalidInput):
        checked_mpp(typed)
