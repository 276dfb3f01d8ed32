from dataclasses import replace

import numpy as np
import pytest
import torch

from ml.errors import NotEnoughData
from ml.evaluation.roc import Scored
from ml.evaluation.thresholds import best_f1_threshold, sensitive_threshold
from ml.outlines.classes import NOT_LESION, UNMARKED
from ml.outlines.raster import ClassMap
from ml.progress import Unwatched
from ml.training.colour import colours_of, matching
from ml.training.loop import Lesson, Schedule, fit
from ml.training.sampling import Batch, CropSampler, CropSettings, patch_pools
from ml.training.splits import split_by_patient
from tests.slides import labelled_from_file


@pytest.fixture(scope="module")
def slides(cohort):
    return [labelled_from_file(path) for path in sorted(cohort.glob("*.svs"))]


def scored(positives, negatives):
    truth = [True] * len(positives) + [False] * len(negatives)
    return Scored(np.array(positives + negatives, np.float32), np.array(truth))


@pytest.mark.parametrize("seed", range(4))
def test_a_patient_is_on_one_side_and_each_side_has_both_classes(slides, seed):
    split = split_by_patient(slides, seed)
    assert not {slide.patient for slide in split.training} & {slide.patient for slide in split.validation}
    assert len(split.training) + len(split.validation) == len(slides)
    assert {slide.has_lesion for slide in split.validation} == {True, False}
    assert split == split_by_patient(slides, seed)


def test_rare_lesion_patients_reach_both_sides(slides):
    some = [replace(slide, patient=f"{n}") for n, slide in enumerate(slides) if n < 4 or not slide.has_lesion]
    for seed in range(8):
        split = split_by_patient(some, seed)
        assert [sum(slide.has_lesion for slide in part) for part in (split.training, split.validation)] == [1, 1]


def test_too_little_data_says_what_is_missing(slides):
    with pytest.raises(NotEnoughData, match=r"a lesion in at least 2 patients.*has 1"):
        split_by_patient([slide for slide in slides if slide.patient == "p0" or not slide.has_lesion], 0)


def test_thresholds():
    assert best_f1_threshold(scored([0.9, 0.8, 0.6], [0.7, 0.4, 0.1])) == pytest.approx(0.5)
    assert sensitive_threshold(scored([0.9, 0.3], [0.8, 0.1])) == pytest.approx(0.2)


def test_batches_depend_on_seed_and_step_alone(slides):
    settings = CropSettings(64, 128, 3, 0.2)
    first, again = CropSampler(patch_pools(slides), settings, 1), CropSampler(patch_pools(slides), settings, 1)
    first.batch(0)
    assert np.array_equal(first.batch(5).pixels, again.batch(5).pixels)
    assert not np.array_equal(first.batch(5).pixels, first.batch(6).pixels)


def test_unmarked_tissue_is_unknown_unless_the_slide_is_exhaustive(slides):
    bare = replace(slides[0], outlines=ClassMap([]))
    assert NOT_LESION in CropSampler(patch_pools([bare]), CropSettings(64, 128, 2, 0), 0).batch(0).masks
    sparse = [replace(slide, is_exhaustive=False) for slide in slides]
    masks = CropSampler(patch_pools(sparse), CropSettings(64, 512, 2, 0), 0).batch(0).masks
    assert UNMARKED in masks
    assert NOT_LESION not in masks


def test_training_stops_early_and_keeps_the_best_weights():
    network, seen = torch.nn.Linear(1, 1), []

    def validation_loss():
        seen.append(network.bias.item())
        return [3.0, 1.0, 2.0, 2.0][len(seen) - 1]

    batch = Batch(np.zeros(1, np.uint8), np.zeros(1, np.uint8))
    groups = [{"params": list(network.parameters()), "lr": 0.1}]
    lesson = Lesson(network, groups, lambda step: batch, lambda *_: network.bias.sum(), validation_loss)
    curve = fit(lesson, Schedule(steps=80, seconds=1e6, checks=8, patience=2), torch.device("cpu"), Unwatched())
    assert [check["step"] for check in curve] == [10, 20, 30, 40]
    assert network.bias.item() == seen[1] != seen[3]


def test_training_goes_on_from_its_checkpoint_as_if_it_had_not_stopped(tmp_path):
    def trained(saved, crash_at=None):
        torch.manual_seed(0)
        network = torch.nn.Conv2d(3, 2, 3).to(memory_format=torch.channels_last)
        steps = []

        def batch(step):
            if step == crash_at:
                raise MemoryError
            steps.append(step)
            return Batch(np.random.default_rng(step).random((2, 3, 5, 5), np.float32), np.zeros(1, np.uint8))

        def loss(pixels, _):
            return (network(pixels) - 1).square().mean()

        groups = [{"params": list(network.parameters()), "lr": 0.003}]
        lesson = Lesson(network, groups, batch, loss, lambda: loss(torch.ones(1, 3, 5, 5), None).item())
        return fit(lesson, Schedule(80, 1e6), torch.device("cpu"), Unwatched(), saved), network.weight, min(steps)

    with pytest.raises(MemoryError):
        trained(tmp_path / "saved", crash_at=35)
    curve, weights, first_step = trained(tmp_path / "saved")
    assert (first_step, curve) == (30, trained(None)[0])
    assert torch.equal(weights, trained(None)[1])


def test_descendants_keep_their_validation_patients_and_a_new_center_gets_its_own(slides, south):
    new = [labelled_from_file(path, "south") for path in sorted(south.glob("*.svs"))]
    inherited = {f"p{number}": number == 3 for number in range(5)}
    for seed in range(3):
        validation = {slide.patient for slide in split_by_patient(slides + new, seed, inherited).validation}
        assert (validation & set(inherited), len(validation)) == ({"p3"}, 3)


def test_matching_brings_a_centers_colours_to_the_references_and_leaves_glass(slides, south):
    new = [labelled_from_file(path) for path in sorted(south.glob("*.svs"))]
    reference, own = (colours_of([slide.grid for slide in some]) for some in (slides, new))
    table = matching(own, reference)
    matched = [table[np.array(quantiles, int), 0, channel] for channel, quantiles in enumerate(own)]
    assert np.abs(np.subtract(own, reference)).max() > 15 > 3 > np.abs(np.subtract(matched, reference)).max()
    assert (table[243].tolist(), matching(own, own)) == ([[243] * 3], None)


def test_figures_and_their_intervals_over_patients():
    same = Scored.joined([([0.9, 0.6, 0.2, 0.7, 0.1], [1, 1, 1, 0, 0], patient) for patient in range(4)]).summary(0.5)
    expected = {"auc": 4 / 6, "accuracy": 0.6, "precision": 2 / 3, "recall": 2 / 3, "specificity": 0.5, "f1": 2 / 3}
    for name, value in expected.items():
        assert [same[name]["value"], *same[name]["interval"]] == pytest.approx([value] * 3)
    assert list(same["confusion"].values()) == [8, 4, 4, 4]
    # However many patches they have, two patients are two.
    split = Scored.joined([([0.9, 0.1] * 500, [1, 0] * 500, 0), ([0.1, 0.9] * 500, [1, 0] * 500, 1)]).summary(None)
    assert (split["auc"], split["recall"]) == ({"value": 0.5, "interval": [0, 1]}, None)
    assert Scored.joined([]).summary(0.5)["auc"] is None


def test_no_miss_in_six_patients_is_not_certainty():
    found = Scored.joined([([0.9], [patient < 6], patient) for patient in range(9)]).summary(0.5)
    assert found["recall"]["interval"] == pytest.approx([0.541, 1], abs=0.001)
    assert found["specificity"]["interval"] == pytest.approx([0, 0.708], abs=0.001)
    perfect = Scored.joined([([0.9, 0.1], [1, 0], patient) for patient in range(3)]).summary(0.5)
    assert perfect["auc"] == {"value": 1, "interval": None}
