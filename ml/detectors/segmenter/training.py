"""Training, calibrating or refining the segmenter: each step's network, its graph for CPUs, and then thresholds."""

import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from ml.detectors.card import ModelCard
from ml.detectors.fitting import Fitting
from ml.detectors.interface import Calibration, TrainingRequest
from ml.detectors.networks.blocks import Block, Layout, read_block
from ml.detectors.networks.cpu_engine import CpuEngine
from ml.detectors.networks.cpu_export import LARGEST_INT8_MEAN_SHIFT, float_graph, int8_graph, save_graph
from ml.detectors.networks.engine import files_of
from ml.detectors.networks.familiarity import FAMILIARITY_FILE, Familiarity
from ml.detectors.segmenter.detector import Segmenter, runners_in
from ml.detectors.segmenter.network import CellNetwork
from ml.detectors.segmenter.network_training import Course, train_network
from ml.detectors.segmenter.recipes import RECIPES, Recipe
from ml.detectors.segmenter.scorer import Runner, SegmentScorer
from ml.detectors.segmenter.sources import Sources, find_sources, pools_for
from ml.detectors.segmenter.tasks import Task, tasks_of
from ml.errors import NotEnoughData
from ml.outlines.classes import TissueClass
from ml.progress import Curve, Progress, Stage
from ml.slides.box import Box
from ml.training.splits import Split

QUANTISATION_BLOCKS, FAMILIAR_BLOCKS = 24, 90


@dataclass(frozen=True)
class Continued(Stage):
    """The second network's curve goes on from the first one's."""

    earlier: tuple[dict[str, float], ...] = ()

    def joined(self, curve: Curve) -> Curve:
        done = self.earlier[-1]["step"] if self.earlier else 0
        return [*self.earlier, *(point | {"step": point["step"] + done} for point in curve)]

    def plot(self, curve: Curve) -> None:
        self.whole.plot(self.joined(curve))


def train(
    split: Split, request: TrainingRequest, folder: Path, progress: Progress, calibration: Calibration | None
) -> ModelCard:
    torch.manual_seed(request.seed)
    recipe = Recipe.of(ModelCard.load(calibration.parent).settings) if calibration else _asked_for(request, split)
    fitting = Fitting(split, request, calibration, asdict(recipe))
    tasks = tasks_of(recipe)
    labels = tuple(recipe.labels)
    sources = (find_sources(part, labels, Stage(progress, 0, 0.01)) for part in (fitting.training, fitting.validation))
    taught = tasks[-1:] if fitting.is_refining else tasks
    share = recipe.refining_share if fitting.is_refining else recipe.calibration_share if calibration else 1
    seconds = request.minutes * 60 / len(taught)
    starting_share = recipe.parents_share if fitting.is_refining else 0
    course = Course(next(sources), next(sources), labels, request.seed, seconds, share, fitting.distils, starting_share)
    _require_every_class(tasks, course.training)
    curve: Curve = []
    for number, task in enumerate(taught):
        stage = Stage(progress, 0.01 + 0.94 * number / len(taught), 0.01 + 0.94 * (number + 1) / len(taught))
        if calibration:
            network = CellNetwork(task).restored(calibration.parent / task.file)
        else:
            network = CellNetwork(task, task.step.is_pretrained, request.weights)
        learning = Continued(stage, 0, 0.9, f"Training step {tasks.index(task) + 1} of {len(tasks)}", tuple(curve))
        checkpoint = request.checkpoint and request.checkpoint.with_suffix(f".{task.file}")
        curve = learning.joined(train_network(network, course, checkpoint, learning))
        network.save(folder / task.file)
        stage.advance(0.9, "Preparing the network for CPUs")
        _save_graph(network, course, folder, progress)
    if calibration:
        for name in (name for task in tasks if task not in taught for name in files_of(task.file)):
            shutil.copyfile(calibration.parent / name, folder / name)
    runners = runners_in(folder, recipe)
    familiarity = Familiarity.of(*(_looks(runners[0], some) for some in (course.training, course.validation)))
    save_file(asdict(familiarity), folder / FAMILIARITY_FILE)
    is_quantised = [b"FakeQuantize" in (folder / task.file).with_suffix(".xml").read_bytes() for task in tasks]
    precision = " and ".join(dict.fromkeys("int8" if each else "float" for each in is_quantised))
    scorer = SegmentScorer(recipe, runners, familiarity)
    return fitting.card(Segmenter.name, scorer, precision, curve, Stage(progress, 0.96, 1))


def _asked_for(request: TrainingRequest, split: Split) -> Recipe:
    recipe = replace(RECIPES[request.recipe], ratios=dict(request.ratios))
    if request.steps == 1:
        recipe = replace(recipe, epithelium=None, lesion=recipe.epithelium or recipe.lesion)
    if request.class_a_label:
        outlined = {label for slide in split.training for label in slide.labels}
        taught = {name: int(of) for name, of in request.labels.items() if of != TissueClass.EXCLUDED}
        recipe = replace(recipe, labels={name: of for name, of in taught.items() if name in outlined})
    return recipe.with_backbone(request.backbone) if request.backbone else recipe


def _require_every_class(tasks: list[Task], sources: Sources) -> None:
    found = {target.tissue_class for task in tasks for target in task.targets if target.value in sources}
    for tissue_class in (TissueClass.LESION, TissueClass.OTHER_EPITHELIUM, TissueClass.NON_EPITHELIUM):
        if tissue_class not in found:
            raise NotEnoughData(
                "The segmenter learns from outlines of lesion, other epithelium and non-epithelium. "
                f"No training patient has an approved outline in the class {tissue_class.name.lower()}."
            )


def _blocks(task: Task, sources: Sources, layout: Layout, count: int) -> list[Block]:
    """Of two patches a side, on each of the task's targets in turn."""
    rng, pools, blocks = np.random.default_rng(0), pools_for(task.targets, sources), []
    for turn in range(count):
        slide, centres_px, _ = (pool := pools[turn % len(pools)])[rng.integers(len(pool))]
        row, column = np.round(rng.choice(centres_px) / slide.grid.cell_px).astype(int).tolist()
        blocks.append(read_block(slide.grid, Box(column, row, column, row).grown(1).within(slide.grid.box), layout))
    return blocks


def _save_graph(network: CellNetwork, course: Course, folder: Path, progress: Progress) -> None:
    """In int8 where that says of the validation patients what floating point does."""
    task, graphs = network.task, {"float": float_graph(network)}
    samples, checks = (
        _blocks(task, some, network.layout, QUANTISATION_BLOCKS) for some in (course.training, course.validation)
    )
    graphs["int8"] = int8_graph(graphs["float"], [block.pixels for block in samples])
    said = []
    for graph in graphs.values():
        runner = Runner(task, CpuEngine(graph))
        pairs = (runner.said_of(block)[:2] for block in checks)
        said.append(np.hstack([np.reshape([epithelium, epithelium * lesion], (2, -1)) for epithelium, lesion in pairs]))
    shift = np.abs(said[0] - said[1]).mean(1).max()
    precision = "int8" if shift <= LARGEST_INT8_MEAN_SHIFT else "float"
    progress.log(f"int8 moves its chances by {shift:.3f}, so CPUs will run it in {precision}")
    save_graph(graphs[precision], folder / task.file)


def _looks(runner: Runner, sources: Sources) -> np.ndarray:
    blocks = _blocks(runner.task, sources, runner.task.step.layout, FAMILIAR_BLOCKS)
    return np.vstack([patches for block in blocks for patches in runner.said_of(block)[2]])
