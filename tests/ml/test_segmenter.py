import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely
import tifffile
import torch
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from ml.detectors.calls import Call
from ml.detectors.findings import Findings
from ml.detectors.harvesting import MARGIN_UM, harvest
from ml.detectors.interface import Calibration, TrainingRequest
from ml.detectors.model_file import pack, unpack_model
from ml.detectors.networks.blocks import read_block
from ml.detectors.networks.network import TorchEngine
from ml.detectors.registry import LoadedModel, find_detector, load_model
from ml.detectors.score_map import Fate, ScoreMap
from ml.detectors.scoring import Performance, assess
from ml.detectors.screening import EPITHELIUM_FILE, HEATMAP_FILE, screen_slide
from ml.detectors.segmenter.network import CellNetwork
from ml.detectors.segmenter.recipes import RECIPES, SMALL, Recipe
from ml.detectors.segmenter.scorer import Runner
from ml.detectors.segmenter.sources import find_sources, pools_for
from ml.detectors.segmenter.tasks import EPITHELIUM_WEIGHTS, LESION_WEIGHTS, tasks_of
from ml.detectors.tally import tally
from ml.errors import NotEnoughData
from ml.outlines.classes import NOT_LESION, UNMARKED, TissueClass
from ml.outlines.raster import ClassMap
from ml.progress import Unwatched
from ml.slides.box import Box
from ml.training.splits import deal_folds, kinds_of_outline, split_by_patient
from tests.slides import CLASSES, damage_tile, labelled_from_file, pink, write_slide

LESION, OTHER, REST, EXCLUDED = TissueClass
SEGMENTER = find_detector("two-step-segmenter")


def trained(slides, folder, start=None, **asked):
    split = split_by_patient(slides, 0, kinds_in=kinds_of_outline)
    SEGMENTER.train(split, TrainingRequest("tiny", 0, 5, **asked), folder, Unwatched(), start).save(folder)
    return load_model(folder)


@pytest.fixture(scope="module")
def slides(cohort):
    return [labelled_from_file(path) for path in sorted(cohort.glob("p[0-3]*.svs"))]


@pytest.fixture(scope="module")
def folder(slides, tmp_path_factory):
    trained(slides, folder := tmp_path_factory.mktemp("segmenter"))
    return folder


@pytest.fixture
def model(folder):
    return load_model(folder)


@pytest.fixture(scope="module")
def unseen(cohort):
    return labelled_from_file(cohort / "p4-lesion.svs")


def figures(model, *slides):
    performance, thresholds = assess(model.card, model.scorer, slides, {"north": "north"}, Unwatched())
    return performance.summary(thresholds, False)


def score_map_of(scores, classes=None):
    """For a slide of the cohort."""
    return ScoreMap(scores.astype(np.float32), np.full((8, 8), Fate.SCORED, np.uint8), 16, None, None, classes)


def test_it_learns_all_three_classes(model, unseen, cohort):
    found = figures(model, unseen, labelled_from_file(cohort / "p4-clear.svs"))
    assert min(*found["classes"]["accuracies"], found["dice"]) > 0.8
    assert (found["slides"]["auc"]["value"], found["froc"]["score"]) == (1, 1)


def test_the_layers_and_findings_lie_on_the_lesion(model, unseen, tmp_path):
    screening = screen_slide(model, unseen.path, None, "north", tmp_path, Unwatched())
    heatmap, epithelium = (tifffile.imread(tmp_path / name) for name in (HEATMAP_FILE, EPITHELIUM_FILE))
    assert (screening.call, screening.cell_px, heatmap.shape) == (Call.POSITIVE, 16, (128, 128))
    assert (heatmap.max(), heatmap[epithelium == 0].max()) == (round(screening.score * 255), 0)
    (lesion,), found = unseen.outlines.shapes_of(LESION), screening.findings[0]
    assert found.shape.intersection(lesion).area > 0.8 * found.shape.union(lesion).area
    threshold = model.card.reference.patch_threshold
    assert screening.ratio == pytest.approx((heatmap >= threshold * 255).sum() / (epithelium > 0).sum(), abs=0.01)


def test_step_2_runs_only_on_epithelium(model, unseen, tmp_path):
    pixels = np.tile(tifffile.imread(unseen.path, key=0)[:256, 896:1152], (16, 16, 1))
    x, y = map(int, unseen.outlines.shapes_of(LESION)[0].centroid.coords[0])
    pixels[1024:1280, 1024:1280] = tifffile.imread(unseen.path, key=0)[y - 128 : y + 128, x - 128 : x + 128]
    (first, second), seen = model.scorer.runners, []
    counting = replace(second, engine=lambda block: seen.append(block.size) or second.engine(block))
    counted = replace(model, scorer=replace(model.scorer, runners=[first, counting]))
    assert screen_slide(
        counted, write_slide(tmp_path / "a.tiff", pixels), None, "north", tmp_path, Unwatched()
    ).findings
    assert 0 < sum(seen) < pixels.size / 16 / 5


@pytest.mark.parametrize("recipe", ["default", "published"])
def test_chances_do_not_depend_on_where_blocks_are_cut(unseen, recipe):
    torch.manual_seed(0)
    network = CellNetwork(task := tasks_of(RECIPES[recipe])[-1]).eval().requires_grad_(False)
    for name, weight in network.named_parameters():
        if name.endswith("bn2.weight"):  # they start at zero, which would hide how far the network sees
            weight.fill_(0.5)
    runner, part = Runner(task, lambda pixels: network(torch.from_numpy(pixels)[None])[0].numpy()), Box(2, 1, 3, 2)
    wide, narrow = (runner.said_of(read_block(unseen.grid, box, network.layout))[1] for box in (Box(0, 0, 4, 3), part))
    assert np.abs(wide[part.scaled(16).slices] - narrow).max() < 0.01 * np.ptp(wide)


def test_the_published_network_sees_279_px_around_each_cell():
    torch.manual_seed(0)
    network = CellNetwork(tasks_of(RECIPES["published"])[0]).eval()
    network.backbone.layers[1] = torch.nn.AvgPool2d(3, 2)  # so that every pixel has a gradient
    pixels = torch.rand(4, 304, 304, 3, requires_grad=True)
    said = network.log_chances(pixels * 255)
    said[:, 0].sum().backward()
    rows = np.flatnonzero(pixels.grad.abs().sum((0, 2, 3)))
    assert (said.shape[2:], rows[0], len(rows)) == ((1, 1), 12, 279)
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(391_234, rel=0.002)


@pytest.mark.parametrize("task", [*tasks_of(RECIPES["tiny"]), *tasks_of(Recipe(None, SMALL))])
def test_unmarked_and_excluded_tissue_adds_no_loss(task):
    masks = (
        torch.tensor([LESION, UNMARKED, EXCLUDED, NOT_LESION], dtype=torch.uint8).repeat_interleave(4).expand(1, 4, 16)
    )
    logits = torch.zeros(1, len(task.outputs), 1, 4, requires_grad=True)
    CellNetwork(task).loss(logits.log_softmax(1), masks).backward()
    assert (logits.grad.abs().sum(1).flatten() > 0).tolist() == [True, False, False, False]


def test_outlines_far_thinner_than_a_patch_are_sampled_as_often_as_the_ratios_say(slides):
    strips = [(shapely.box(100, 500 * of, 400, 500 * of + 40), of) for of in (LESION, OTHER, REST)]
    sparse = [replace(slide, outlines=ClassMap(strips), is_exhaustive=False, labels=()) for slide in slides]
    assert split_by_patient(sparse, 0, kinds_in=kinds_of_outline).validation
    (task,) = tasks_of(Recipe(None, SMALL, ratios={"other_epithelium": 3}))
    pools = pools_for(task.targets, find_sources(sparse, (), Unwatched()))
    assert sorted(round(pool[0].centres_px[:, 0].mean() / 500) for pool in pools) == [LESION, OTHER, OTHER, OTHER, REST]


def test_a_missing_class_is_named(slides, tmp_path):
    without = [replace(x, outlines=ClassMap(each for each in x.outlines.outlines if each[1] != OTHER)) for x in slides]
    with pytest.raises(NotEnoughData, match="class other_epithelium"):
        trained(without, tmp_path)


def test_one_step_with_a_class_for_each_label_survives_export(slides, unseen, tmp_path):
    labels = CLASSES | {"Stroma": REST, "Inflammation": REST, "Never drawn": REST}
    model = trained(slides, tmp_path, steps=1, class_a_label=True, labels=labels)
    assert [len(runner.task.outputs) for runner in model.scorer.runners] == [4]
    assert figures(model, unseen)["classes"]["mean_accuracy"] > 0.8
    with (tmp_path / "packed").open("wb") as file:
        pack(tmp_path, "", file)
    unpack_model(tmp_path / "packed", tmp_path / "elsewhere")
    assert figures(load_model(tmp_path / "elsewhere"), unseen) == figures(model, unseen)


def test_fine_tuning_unlearns_hard_negatives_and_leaves_step_1(slides, folder, unseen, tmp_path):
    """Step 2 has never seen inflammation, and here is told that it is no lesion."""

    def inflamed(slide):
        return [
            shape
            for (shape, _), label in zip(slide.outlines.outlines, slide.labels, strict=True)
            if label == "Inflammation"
        ]

    mined = [replace(slide, hard_negatives=inflamed(slide)) for slide in slides]
    after = trained(mined, tmp_path, Calibration(folder, None))
    is_same = [
        (folder / name).read_bytes() == (tmp_path / name).read_bytes() for name in (EPITHELIUM_WEIGHTS, LESION_WEIGHTS)
    ]
    second = after.scorer.runners[1]
    _, lesion, _ = second.said_of(read_block(unseen.grid, unseen.grid.box, second.task.step.layout))
    inside = ClassMap([(inflamed(unseen)[0].buffer(-40), 1)]).mask(Box(0, 0, 128, 128), 16)
    assert (is_same, lesion[inside > 0].mean() < 0.2, figures(after, unseen)["dice"] > 0.8) == (
        [True, False],
        True,
        True,
    )


def test_a_harvest_keeps_clear_of_lesions_excluded_tissue_and_earlier_rounds(model, unseen):
    class Everywhere:
        def score(self, grid, progress):
            return score_map_of(np.ones((128, 128)))

    lesion, stil, earlier = (shapely.box(left, 800, left + 160, 960) for left in (160, 800, 1440))
    slide = replace(unseen, outlines=ClassMap([(lesion, LESION), (stil, EXCLUDED)]))
    (found,) = harvest(LoadedModel(model.card, Everywhere()), slide, "north", [earlier], Unwatched())
    assert [MARGIN_UM <= found.shape.distance(shape) * 0.5 < MARGIN_UM + 16 for shape in (lesion, stil)] == [True, True]
    assert found.shape.intersection(earlier).area == 0


def test_figures_worked_out_on_paper(unseen):
    """A lesion of 32 x 32 cells, of which the left half is found, along with a quarter of the healthy epithelium."""
    shapes = [(shapely.box(left, 0, left + 512, 512), of) for left, of in ((0, LESION), (768, OTHER), (1536, EXCLUDED))]
    scores, classes = np.zeros((128, 128)), np.full((128, 128), REST, np.uint8)
    classes[:32, 48:80] = OTHER
    scores[:32, :16], scores[:32, 48:56], scores[:32, 100:] = 0.9, 0.7, 0.8
    classes[scores > 0] = LESION
    summaries = [
        Performance([tally(slide, score_map_of(scores, classes), 0.5)]).summary({"north": (0.5, 0.5)}, False)
        for slide in (replace(unseen, outlines=ClassMap(shapes), is_exhaustive=each) for each in (True, False))
    ]
    whole, sparse = summaries
    assert (
        whole["classes"]["accuracies"][:2]
        == sparse["classes"]["accuracies"][:2]
        == pytest.approx([0.5, 0.75], abs=0.02)
    )
    assert whole["dice"] == pytest.approx(2 * 512 / (1024 + 512 + 256), abs=0.01)
    assert (whole["froc"]["sensitivity"], whole["froc"]["false_positives"]) == (1, 1)
    assert (sparse["dice"], sparse["froc"]) == (None, None)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_findings_outline_exactly_their_cells(unseen, is_hit):
    found = Findings(score_map_of(is_hit), 0.5, unseen.grid).strongest(999)
    cells = shapely.union_all([shapely.box(16 * x, 16 * y, 16 * x + 16, 16 * y + 16) for y, x in np.argwhere(is_hit)])
    assert all(each.shape.is_valid and each.shape.contains(shapely.Point(each.peak_px)) for each in found)
    assert shapely.union_all([each.shape for each in found]).symmetric_difference(cells).area == 0


def test_what_cannot_be_assessed_is_not_negative(model, cohort, tmp_path):
    damage_tile(damaged := shutil.copy(cohort / "p4-clear.svs", tmp_path / "bad.svs"), 1, 3)
    for path, mpp, remark in (
        (damaged, None, "could not be read"),
        (cohort / "p4-clear.svs", 2, "1 or finer"),
        (write_slide(tmp_path / "flat.tiff", pink(600, 600) - 40), None, "out of focus"),
    ):
        screening = screen_slide(model, path, mpp, "north", tmp_path, Unwatched())
        assert (screening.call != Call.NEGATIVE, remark in screening.remark) == (True, True)


def test_the_heatmap_lies_right_at_an_odd_scale(model, unseen, tmp_path):
    screening = screen_slide(model, unseen.path, 0.44, "north", tmp_path, Unwatched())
    assert (screening.cell_px, tifffile.imread(tmp_path / HEATMAP_FILE).shape) == (18, (114, 114))
    assert screening.findings[0].shape.centroid.distance(unseen.outlines.shapes_of(LESION)[0].centroid) < 18


def test_folds_part_patients_evenly(slides):
    assert sorted(deal_folds(slides, 2, 0, kinds_of_outline).values()) == [0, 0, 1, 1]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_segments_as_a_cpu_does(folder, unseen):
    network = CellNetwork(task := tasks_of(RECIPES["tiny"])[0]).restored(folder / task.file).requires_grad_(False)
    pixels = read_block(unseen.grid, unseen.grid.box, network.layout).pixels
    plain = network(torch.from_numpy(pixels)[None])[0].numpy()
    assert np.abs(TorchEngine(network)(pixels) - plain)[..., :512].mean() < 0.01
