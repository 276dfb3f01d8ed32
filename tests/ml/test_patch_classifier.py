import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
import timm
import torch
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from safetensors.torch import save_file
from sklearn.ensemble import RandomForestClassifier

from ml.detectors.calls import Call
from ml.detectors.findings import Findings
from ml.detectors.interface import TrainingRequest
from ml.detectors.model_file import pack, unpack_model
from ml.detectors.networks.backbones import create_backbone, freeze_first_stage
from ml.detectors.networks.blocks import plan_blocks, read_block
from ml.detectors.networks.network import TorchEngine
from ml.detectors.patch_classifier.detector import NETWORK_FILE
from ml.detectors.patch_classifier.features import SlideFeatures
from ml.detectors.patch_classifier.forest import Forest
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.detectors.patch_classifier.recipes import LAYOUT, RECIPES
from ml.detectors.registry import find_detector, load_model
from ml.detectors.score_map import Fate, ScoreMap
from ml.detectors.scoring import measure
from ml.detectors.screening import FILTER_FILE, FINDINGS_FILE, HEATMAP_FILE, screen_slide
from ml.errors import InvalidInput
from ml.evaluation.truth import PatchTruth
from ml.outlines.formats.reading import read_outline_file
from ml.progress import Unwatched
from ml.slides.box import Box
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from ml.training.splits import split_by_patient
from tests.slides import damage_tile, labelled_from_file, pink, write_slide


@pytest.fixture
def model(model_folder):
    return load_model(model_folder)


@pytest.fixture
def unseen(cohort):
    return labelled_from_file(cohort / "p4-lesion.svs")


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_blocks_cover_each_wanted_patch_once(wanted):
    covered = np.zeros(wanted.shape, int)
    for box in plan_blocks(wanted, layout := replace(LAYOUT, largest=300 * 64**2)):
        covered[box.slices] += 1
        assert layout.cost(box) <= layout.largest
    assert covered.max() <= 1
    assert covered[wanted].all()


def test_the_forest_scores_as_scikit_learn_does(tmp_path):
    features = np.random.default_rng(0).normal(size=(400, 6)).astype(np.float32)
    classifier = RandomForestClassifier(20, min_samples_leaf=2, random_state=0)
    classifier.fit(features[:300], features[:300, 0] * features[:300, 1] > 0)
    Forest.from_classifier(classifier).save(tmp_path / "forest")
    forest = Forest.load(tmp_path / "forest")
    assert forest.predict(features[300:]) == pytest.approx(classifier.predict_proba(features[300:])[:, 1], abs=1e-6)
    assert forest.predict(features[:0]).size == 0


def test_resnet50s_features_do_not_depend_on_where_blocks_are_cut(unseen):
    torch.manual_seed(0)
    network = PatchNetwork(RECIPES["default"].backbone, 16).eval()
    for name, weight in network.named_parameters():
        if name.endswith("bn3.weight"):  # they start at zero, which would hide how far the network sees
            torch.nn.init.constant_(weight, 0.5)
    whole, part = Box(0, 0, 8, 8), Box(3, 4, 5, 5)
    with torch.no_grad():
        wide, narrow = (
            network(torch.from_numpy(read_block(unseen.grid, box, LAYOUT).pixels)[None])[0] for box in (whole, part)
        )
    assert (wide[part.slices] - narrow).abs().max() < 0.002 * wide.max()


def test_the_fast_path_scores_as_torch_does(model, model_folder, unseen):
    network = PatchNetwork("test_resnet", 16).restored(model_folder / NETWORK_FILE).requires_grad_(False)
    plain = replace(model.scorer, engine=lambda pixels: network(torch.from_numpy(pixels)[None])[0].numpy())
    fast, plain = (scorer.score(unseen.grid, Unwatched()).scores for scorer in (model.scorer, plain))
    assert np.abs(fast - plain).mean() < 0.02


def test_context_is_the_mean_over_tissue_in_the_window():
    table = np.array([[0], [10], [20], [40], [1000]], np.float32)
    features = SlideFeatures(table, np.array([[1, 2, 3, 4], [0, 0, 0, 0]]), np.zeros((2, 4), bool))
    assert features.in_context(np.array([[0, 0]])).tolist() == [[10, (10 + 20 + 40 / 2) / 2.5]]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_in_mixed_precision_scores_as_a_cpu_does(model_folder, unseen):
    pixels = read_block(unseen.grid, unseen.grid.box, LAYOUT).pixels
    network = PatchNetwork("test_resnet", 16).restored(model_folder / NETWORK_FILE)
    with torch.no_grad():
        plain = network(torch.from_numpy(pixels)[None])[0].numpy()
    assert np.abs(TorchEngine(network)(pixels) - plain)[..., 0].max() < 0.05


def test_the_model_learns(model, cohort, unseen):
    performance = measure(model.scorer, [unseen, labelled_from_file(cohort / "p4-clear.svs")], Unwatched())
    assert performance.patches.auc > 0.95
    assert performance.slides().auc == 1


def test_the_heatmap_and_findings_lie_on_the_lesion(model, unseen, tmp_path):
    screening = screen_slide(model, unseen.path, None, "north", tmp_path, Unwatched())
    heatmap = tifffile.imread(tmp_path / HEATMAP_FILE)
    assert (screening.call, screening.cell_px, heatmap.shape, heatmap.dtype) == (Call.POSITIVE, 256, (8, 8), np.uint8)
    assert heatmap.max() == round(screening.score * 255)
    assert unseen.patch_truth.flat[heatmap.argmax()] == PatchTruth.POSITIVE
    lesion = next(
        x.shape for x in read_outline_file(unseen.path.with_suffix(".geojson")).marks if x.label == "Carcinoma"
    )
    assert read_outline_file(tmp_path / FINDINGS_FILE).marks[0].shape.contains(lesion.centroid)


def test_findings_are_ranked_and_one_cell_is_a_finding(tmp_path):
    scores = np.array([[0.6, 0, 0, 0.9], [0, 0.7, 0, 0.2]], np.float32)
    grid = PatchGrid(open_slide(write_slide(tmp_path / "a.tiff", pink(1000, 512))), 0.5)
    small, large = Findings(ScoreMap(scores, scores > 0, 256, None, None), 0.5, grid).strongest(9)
    assert (small.score, small.shape.bounds, small.peak_px) == (pytest.approx(0.9), (768, 0, 1000, 256), (884, 128))
    assert (large.score, large.area_um2, large.shape.is_valid) == (pytest.approx(0.7), 2 * 128**2, True)


@pytest.mark.parametrize(
    ("pixels", "mpp", "remark"),
    [
        (pink(600, 600), None, "unknown"),
        (pink(600, 600), 8, "too coarse"),
        (pink(600, 600) * 0 + 240, 0.5, "No stained"),
    ],
)
def test_what_cannot_be_assessed_is_not_negative(model, tmp_path, pixels, mpp, remark):
    screening = screen_slide(model, write_slide(tmp_path / "a.tiff", pixels, mpp), None, "north", tmp_path, Unwatched())
    assert (screening.call, screening.score) == (Call.UNASSESSABLE, None)
    assert remark in screening.remark


def test_unread_tissue_is_never_called_negative(model, cohort, tmp_path):
    assert screen_slide(model, cohort / "p4-clear.svs", None, "north", tmp_path, Unwatched()).call == Call.NEGATIVE
    path = shutil.copy(cohort / "p4-clear.svs", tmp_path / "bad.svs")
    damage_tile(path, 1, 3)
    screening = screen_slide(model, path, None, "north", tmp_path, Unwatched())
    assert screening.call == Call.UNASSESSABLE
    assert "% of the tissue could not be read" in screening.remark


def test_a_blurred_slide_is_never_called_negative(model, cohort, tmp_path):
    blurred = cv2.GaussianBlur(tifffile.imread(cohort / "p4-clear.svs", key=0), (0, 0), 16)
    screening = screen_slide(model, write_slide(tmp_path / "a.tiff", blurred), None, "north", tmp_path, Unwatched())
    assert screening.call != Call.NEGATIVE
    assert "out of focus" in screening.remark


def test_with_no_slide_threshold_there_is_a_score_but_no_call(model, unseen, tmp_path):
    unsure = replace(
        model, card=replace(model.card, centers={"north": replace(model.card.reference, slide_threshold=None)})
    )
    screening = screen_slide(unsure, unseen.path, None, "north", tmp_path, Unwatched())
    assert screening.call == Call.NONE
    assert screening.score > 0.5


def test_a_model_holds_no_pickle(model_folder):
    assert {path.suffix for path in model_folder.iterdir()} == {".json", ".safetensors", ".xml", ".bin"}


def test_telemetry_cannot_load():
    script = (
        "import sys, ml.detectors.networks.cpu_export;"
        "print([name for name, module in sys.modules.items() if module and name.startswith('openvino_telemetry')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"


def test_the_filter_says_what_it_skipped_and_keeps_the_lesion(model, unseen, tmp_path):
    pixels = tifffile.imread(unseen.path, key=0)
    row, column = np.argwhere(unseen.patch_truth == PatchTruth.POSITIVE)[0] * 256
    extra = np.full((2048, 512, 3), 243, np.uint8)
    extra[:256, :256] = cv2.GaussianBlur(pixels[row : row + 256, column : column + 256], (0, 0), 16)
    extra[512:768, :256] = (238, 222, 232)
    extra[1024:1280, :256] = (
        np.where(np.random.default_rng(0).random((32, 32, 1)) < 0.5, (235, 200, 225), 240).repeat(8, 0).repeat(8, 1)
    )
    extra[:512, 256:] = extra[256:512] = (170, 110, 180)
    screen_slide(
        model,
        write_slide(tmp_path / "a.tiff", np.hstack([pixels, extra]), compression="zlib"),
        None,
        "north",
        tmp_path,
        Unwatched(),
    )
    fates = tifffile.imread(tmp_path / FILTER_FILE)
    assert [fates[0, 9], fates[2, 9], fates[4, 8], fates[7, 9]] == [
        Fate.BLURRED,
        Fate.GLASS,
        Fate.NO_EPITHELIUM,
        Fate.GLASS,
    ]
    assert (fates[:, :8][unseen.patch_truth == PatchTruth.POSITIVE] == Fate.SCORED).all()
    assert not tifffile.imread(tmp_path / HEATMAP_FILE)[fates != Fate.SCORED].any()


def test_the_nuclei_check_skips_tissue_and_does_not_depend_on_what_else_is_wanted(model, unseen):
    patch_filter = replace(model.scorer.patch_filter, line=model.scorer.patch_filter.line * 0 - 1e-9)
    assert Fate.SCORED not in patch_filter.fates(unseen.grid, unseen.tissue, Unwatched())
    part = unseen.tissue & (np.arange(8) % 3 == 0)
    whole, some = (
        model.scorer.patch_filter.fates(unseen.grid, wanted, Unwatched()) for wanted in (unseen.tissue, part)
    )
    assert np.array_equal(whole * part, some)


def test_one_small_focus_in_a_large_slide_is_called(model, cohort, unseen, tmp_path):
    pixels = np.tile(tifffile.imread(cohort / "p4-clear.svs", key=0), (4, 4, 1))
    pixels[2048:4096, 4096:6144] = tifffile.imread(unseen.path, key=0)
    screening = screen_slide(model, write_slide(tmp_path / "a.tiff", pixels), None, "north", tmp_path, Unwatched())
    assert (screening.call, screening.ratio < 0.05, screening.is_unfamiliar) == (Call.POSITIVE, True, False)


def test_a_slide_unlike_any_in_training_is_flagged(model, tmp_path):
    stripes = (
        np.where(np.arange(1024)[:, None, None] // 16 % 2, (20, 120, 30), (200, 190, 40))
        .repeat(1024, 1)
        .astype(np.uint8)
    )
    keeps_all = replace(model.scorer.patch_filter, line=np.append(model.scorer.patch_filter.line[:-1] * 0, 1))
    model = replace(model, scorer=replace(model.scorer, patch_filter=keeps_all))
    assert screen_slide(
        model, write_slide(tmp_path / "a.tiff", stripes), None, "north", tmp_path, Unwatched()
    ).is_unfamiliar


def test_the_published_recipe_is_settings_of_the_same_code(cohort, south, tmp_path, monkeypatch):
    small = {
        "backbone": "test_resnet",
        "nuclei_backbone": "test_resnet",
        "is_pretrained": False,
        "least_steps": 16,
        "trees": 10,
    }
    monkeypatch.setitem(RECIPES, "published", replace(RECIPES["published"], **small, least_epithelium_share=0.05))
    split = split_by_patient([labelled_from_file(path) for path in sorted(cohort.glob("*.svs"))], 0)
    find_detector("patch-classifier").train(split, TrainingRequest("published", 0, 5), tmp_path, Unwatched()).save(
        tmp_path
    )
    screening = screen_slide(load_model(tmp_path), cohort / "p4-lesion.svs", None, "north", tmp_path, Unwatched())
    assert screening.score == screening.ratio > 0
    assert load_model(tmp_path).card.colours_for("south") is None


def test_a_backbone_is_a_name_and_perhaps_a_file(tmp_path):
    source = timm.create_model("test_convnext")
    save_file(source.state_dict(), tmp_path / "w.safetensors")
    backbone = create_backbone("test_convnext", [16], weights=str(tmp_path / "w.safetensors"))
    freeze_first_stage(backbone)
    weights = list(backbone.parameters())
    assert (
        torch.equal(weights[0], next(source.parameters())),
        weights[0].requires_grad,
        weights[-1].requires_grad,
    ) == (True, False, True)
    for name, file, message in (
        ("test_vit", "", "convolutional"),
        ("hf-hub:someone/model", "", "no model"),
        ("test_resnet", "w.safetensors", "not those of"),
        ("test_resnet", "w.pth", "must be a .safetensors"),
    ):
        with pytest.raises(InvalidInput, match=message):
            create_backbone(name, [16], weights=file and str(tmp_path / file))


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("model.pkl", lambda _: b"x"),
        ("model.json", lambda text: text.replace(b'"backbone": "test_resnet"', b'"backbone": "local-dir:/tmp"')),
        ("model.json", lambda text: text.replace(b'"patch_threshold": ', b'"patch_threshold": 1')),
        ("forest.safetensors", lambda content: content[:-8]),
        ("network.xml", lambda content: content[:-200]),
    ],
)
def test_a_spoilt_model_file_is_refused(model_folder, tmp_path, name, spoil):
    with (tmp_path / "sound").open("wb") as file:
        pack(model_folder, "", file)
    with zipfile.ZipFile(tmp_path / "sound") as sound, zipfile.ZipFile(tmp_path / "spoilt", "w") as spoilt:
        files = {each: sound.read(each) for each in sound.namelist()}
        for each, content in (files | {name: spoil(files.get(name))}).items():
            spoilt.writestr(each, content)
    with pytest.raises(InvalidInput, match="not a model file"):
        unpack_model(tmp_path / "spoilt", tmp_path / "out")


def test_a_forest_with_a_loop_is_not_sound(model):
    forest = model.scorer.forest
    assert (forest.joined(forest).is_sound, replace(forest, children=forest.children * 0).is_sound) == (True, False)
