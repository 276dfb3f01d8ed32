"""The segmenter's recipes: the same code with other settings."""

from dataclasses import dataclass, field, replace
from typing import Any

from ml.detectors.networks.blocks import Layout
from ml.slides.patch_grid import PATCH_UM

DENSENET = "densenet-279"


@dataclass(frozen=True)
class Step:
    """One network, and how it trains."""

    backbone: str = "resnet18.tv_in1k"  # a convolutional model of timm's, or DENSENET
    is_pretrained: bool = True
    mpp: float = 1.0
    margin: int = 128  # pixels around a block
    crop_side: int = 192
    batch_size: int = 6
    learning_rate: float = 2e-4
    head_learning_rate: float = 2e-3
    stain_strength: float = 0.2
    passes: float = 10  # over the outlined tissue
    least_steps: int = 600
    # A few validation patients' loss is noisy, so it stops training only by rising to this many times its lowest.
    tolerance: float = 2

    @property
    def layout(self) -> Layout:
        return Layout(round(PATCH_UM / self.mpp), self.margin, largest=3072**2)


@dataclass(frozen=True)
class Recipe:
    epithelium: Step | None = Step()  # None: one network tells all three classes apart
    lesion: Step = Step(least_steps=400)
    labels: dict[str, int] = field(default_factory=dict)  # those that get an output each, with their TissueClass
    ratios: dict[str, int] = field(default_factory=dict)  # how often each class is sampled, if not once
    # From the networks to the heatmap
    epithelium_threshold: float = 0.25  # what step 1 misses, step 2 never sees
    # Where other epithelium ends and lesion begins, among the classes. On new patients, networks lean toward lesion.
    class_threshold: float = 0.7
    least_epithelium_um2: float = 1000
    smoothing_um: float = 32
    weighs_by_epithelium: bool = True
    # Calibration, hard negatives and calls
    matches_colours: bool = True
    replays: bool = True
    calibration_share: float = 0.5  # of the learning rates and of the steps
    refining_share: float = 0.5
    parents_share: float = 0.5  # of its weights, blended back in after hard negatives
    least_threshold: float = 0.25  # of cells. Where validation has little healthy epithelium, F1 would take all
    calls_by_ratio: bool = False

    @classmethod
    def of(cls, settings: dict[str, Any]) -> "Recipe":
        steps: dict[str, Any] = {name: settings[name] and Step(**settings[name]) for name in ("epithelium", "lesion")}
        return cls(**settings | steps)

    def with_backbone(self, name: str) -> "Recipe":
        return replace(
            self,
            epithelium=self.epithelium and replace(self.epithelium, backbone=name, is_pretrained=True),
            lesion=replace(self.lesion, backbone=name, is_pretrained=True),
        )


THESIS = Step(
    DENSENET,
    is_pretrained=False,
    mpp=0.5,
    margin=144,
    crop_side=384,
    learning_rate=1e-3,
    head_learning_rate=1e-3,
    stain_strength=0.1,
    passes=0,
    least_steps=250 * 400,
    tolerance=1,
)
PUBLISHED = Recipe(
    THESIS,
    THESIS,
    epithelium_threshold=0.5,
    class_threshold=0.5,
    least_epithelium_um2=50 * 8**2,
    smoothing_um=0,
    weighs_by_epithelium=False,
    matches_colours=False,
    replays=False,
    refining_share=10 / 250,
    parents_share=0,
    least_threshold=0,
    calls_by_ratio=True,
)
# Needs no download and trains in seconds: for the demo and for trying a workflow, not for real tissue.
SMALL = Step("test_resnet", False, mpp=2, margin=96, crop_side=96, learning_rate=3e-3, passes=0, least_steps=150)
RECIPES = {"default": Recipe(), "published": PUBLISHED, "tiny": Recipe(SMALL, SMALL)}
