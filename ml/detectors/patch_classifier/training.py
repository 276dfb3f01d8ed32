"""Training or calibrating the patch classifier: colours, filter, network, forest, and then thresholds."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from ml.detectors.card import ModelCard
from ml.detectors.fitting import Fitting
from ml.detectors.interface import Calibration, TrainingRequest
from ml.detectors.networks.blocks import read_block
from ml.detectors.networks.cpu_engine import CpuEngine
from ml.detectors.networks.cpu_export import LARGEST_INT8_MEAN_SHIFT, float_graph, int8_graph, save_graph
from ml.detectors.networks.engine import Engine
from ml.detectors.networks.familiarity import FAMILIARITY_FILE, Familiarity
from ml.detectors.networks.network import TorchEngine
from ml.detectors.patch_classifier.detector import FOREST_FILE, NETWORK_FILE, PatchClassifier
from ml.detectors.patch_classifier.examples import Examples, Place, choose_places, examples_at
from ml.detectors.patch_classifier.filter_training import filtered, train_filter
from ml.detectors.patch_classifier.forest import Forest
from ml.detectors.patch_classifier.forest_training import learning_curve, train_forest
from ml.detectors.patch_classifier.network import PatchNetwork
from ml.detectors.patch_classifier.network_training import train_network
from ml.detectors.patch_classifier.recipes import LAYOUT, RECIPES, Recipe
from ml.detectors.patch_classifier.scorer import PatchScorer
from ml.evaluation.roc import Scored
from ml.progress import Progress, Stage
from ml.training.precision import best_device
from ml.training.splits import Split

# Counts of blocks, which bound time and memory however many slides there are.
VALIDATION_BLOCKS, QUANTISATION_BLOCKS, FOREST_BLOCKS = 16, 24, 120
LARGEST_INT8_AUC_LOSS = 0.005


def train(
    split: Split, request: TrainingRequest, folder: Path, progress: Progress, calibration: Calibration | None
) -> ModelCard:
    progress.advance(0, "Loading the starting weights")
    torch.manual_seed(request.seed)
    rng, (recipe, network) = np.random.default_rng(request.seed), _start(request, calibration)
    fitting = Fitting(split, request, calibration, asdict(recipe))
    training, validation, distils = fitting.training, fitting.validation, fitting.distils
    patch_filter = train_filter(
        training, recipe, calibration.parent if calibration else None, folder, Stage(progress, 0.01, 0.05)
    )
    training = filtered(training, patch_filter, Stage(progress, 0.05, 0.09))
    validation = filtered(validation, patch_filter, Stage(progress, 0.09, 0.1))
    checks, places = choose_places(validation, VALIDATION_BLOCKS, rng), choose_places(training, FOREST_BLOCKS, rng)

    gains = []
    if request.wants_learning_curve:
        found = [
            examples_at(TorchEngine(network), some, Stage(progress, 0.1, 0.1, "Making the learning curve"))
            for some in (places, checks)
        ]
        gains = learning_curve(found[0], found[1], fitting.center, recipe)
    lesson = replace(recipe, learning_rate=recipe.calibration_learning_rate) if calibration else recipe
    curve = train_network(network, training, checks, lesson, request, distils, Stage(progress, 0.1, 0.8))
    network.save(folder / NETWORK_FILE)

    progress.advance(0.8, "Preparing the network for CPUs")
    graphs = {"float": float_graph(network)}
    samples = [read_block(slide.grid, box, LAYOUT).pixels for slide, box in places[:QUANTISATION_BLOCKS]]
    graphs["int8"] = int8_graph(graphs["float"], samples)
    engines: dict[str, Engine] = {precision: CpuEngine(graph) for precision, graph in graphs.items()}
    if on_gpu := best_device().type == "cuda":
        engines["float"] = TorchEngine(network)
    # On features in both precisions, so that one forest serves either.
    taught, checked = (
        _in_each(engines, some, Stage(progress, *span, "Training the forest"))
        for some, span in ((places, (0.84, 0.93)), (checks, (0.93, 0.95)))
    )
    forest = train_forest(Examples.joined(list(taught.values())), recipe, request.seed)
    if calibration and distils:
        forest = forest.joined(Forest.load(calibration.parent / FOREST_FILE))
    forest.save(folder / FOREST_FILE)
    precision = _sound_precision(checked, forest, progress)
    save_graph(graphs[precision], folder / NETWORK_FILE)
    around = np.hsplit(taught[precision].features, 2)[1]  # a patch's surroundings vary less than it does
    familiarity = Familiarity.of(around, checked[precision].features)
    save_file(asdict(familiarity), folder / FAMILIARITY_FILE)

    scorer = PatchScorer(patch_filter, engines["float" if on_gpu else precision], forest, familiarity)
    card = fitting.card(PatchClassifier.name, scorer, precision, curve, Stage(progress, 0.97, 1))
    return replace(card, learning_curve=gains)


def _start(request: TrainingRequest, calibration: Calibration | None) -> tuple[Recipe, PatchNetwork]:
    if calibration:
        recipe = Recipe(**ModelCard.load(calibration.parent).settings)
        return recipe, PatchNetwork(recipe.backbone, recipe.stride).restored(calibration.parent / NETWORK_FILE)
    recipe = RECIPES[request.recipe]
    recipe = replace(recipe, backbone=request.backbone or recipe.backbone)
    return recipe, PatchNetwork(recipe.backbone, recipe.stride, recipe.is_pretrained, request.weights)


def _in_each(engines: dict[str, Engine], places: list[Place], progress: Progress) -> dict[str, Examples]:
    return {
        precision: examples_at(engine, places, Stage(progress, number / 2, (number + 1) / 2))
        for number, (precision, engine) in enumerate(engines.items())
    }


def _sound_precision(checked: dict[str, Examples], forest: Forest, progress: Progress) -> str:
    """int8 where it scores the validation patients as floating point does."""
    scored = {name: Scored(forest.predict(found.features), found.is_positive) for name, found in checked.items()}
    shift = np.abs(scored["int8"].scores - scored["float"].scores).mean()
    auc_loss = (scored["float"].auc or 0) - (scored["int8"].auc or 0)
    precision = "int8" if shift <= LARGEST_INT8_MEAN_SHIFT and auc_loss <= LARGEST_INT8_AUC_LOSS else "float"
    progress.log(f"int8 moves scores by {shift:.3f} and AUC by {-auc_loss:+.3f}, so CPUs will screen in {precision}")
    return precision
