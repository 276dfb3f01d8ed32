"""The patch classifier's recipes: the same code with other settings."""

from dataclasses import dataclass, replace

from ml.detectors.networks.blocks import Layout

LAYOUT = Layout(patch_side=64, margin=128)  # at 2 µm/px


@dataclass(frozen=True)
class Recipe:
    # The network
    backbone: str = "resnet50.tv_in1k"  # a convolutional model of timm's
    is_pretrained: bool = True
    stride: int = 16  # of the feature map. ResNet50 then sees 267 px, close to the published 256 px of context
    freezes_first_stage: bool = True  # edges and colours carry over, and these layers are the slowest to train
    labels_whole_crops: bool = False  # by the patch at their centre; or else each cell has its classes
    learning_rate: float = 2e-4
    head_learning_rate: float = 2e-3
    crop_side: int = 192
    batch_size: int = 6
    stain_strength: float = 0.2
    passes: float = 15  # over the labelled patches
    least_steps: int = 150
    starting_share: float = 0.5  # of the starting weights, blended back in after training
    trees: int = 500
    # The filter
    nuclei_backbone: str = "mobilenetv2_100.ra_in1k"
    finds_tissue_by_otsu: bool = False
    darkest_epithelium_cut: int = 190  # the grey below which a pixel may be epithelium, if Otsu's threshold is lower
    least_epithelium_share: float = 0.03
    nuclei_threshold: float | None = None  # None: well below that of any lesion in the training data
    # Calibration and calls
    matches_colours: bool = True
    replays: bool = True
    calibration_learning_rate: float = 1e-4
    calls_by_ratio: bool = False


PUBLISHED = Recipe(
    stride=32,
    freezes_first_stage=False,
    labels_whole_crops=True,
    learning_rate=1e-3,
    head_learning_rate=1e-3,
    crop_side=256,
    batch_size=8,
    stain_strength=0.1,
    passes=1,
    least_steps=80,
    starting_share=0,
    finds_tissue_by_otsu=True,
    darkest_epithelium_cut=0,
    least_epithelium_share=0.25,
    nuclei_threshold=0.5,
    matches_colours=False,
    replays=False,
    calibration_learning_rate=1e-3,
    calls_by_ratio=True,
)
# Needs no download and trains in seconds: for the demo and for trying a workflow, not for real tissue.
TINY = replace(
    Recipe("test_resnet", is_pretrained=False, nuclei_backbone="test_resnet", freezes_first_stage=False),
    learning_rate=3e-3,
    calibration_learning_rate=1e-3,
    passes=0,
    least_steps=300,
    starting_share=0,
    trees=50,
)
RECIPES = {"default": Recipe(), "published": PUBLISHED, "tiny": TINY}
