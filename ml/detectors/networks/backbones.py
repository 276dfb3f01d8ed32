"""timm's convolutional networks, cut where their feature maps have given strides."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
from safetensors import safe_open

from ml.errors import InvalidInput, LaminaError


def create_backbone(name: str, wanted: Sequence[int], is_pretrained: bool = False, weights: str = "") -> Any:
    """Starting weights come from a file, else from the folder LAMINA_WEIGHTS, else from huggingface.co."""
    if ":" in name or not timm.is_model(name):
        raise InvalidInput(f"timm has no model “{name}”.")
    try:
        whole: Any = timm.create_model(name, features_only=True)
    except RuntimeError as error:
        raise InvalidInput(f"“{name}” cannot be a backbone: {error}") from error
    strides = whole.feature_info.reduction()
    for stride in wanted:
        if strides.count(stride) != 1:
            raise InvalidInput(
                f"“{name}” cannot be a backbone: it must be convolutional, with one stage of stride {stride}."
            )
    if is_pretrained and not weights and (folder := os.environ.get("LAMINA_WEIGHTS")):
        weights = str(Path(folder, f"{name}.safetensors"))
    if weights and not (weights.endswith(".safetensors") and Path(weights).is_file()):
        raise InvalidInput(f"The weights must be a .safetensors file that exists, which {weights} is not.")
    try:
        options: dict[str, Any] = {"pretrained_cfg_overlay": {"file": weights}} if weights else {}
        backbone = timm.create_model(
            name,
            is_pretrained or bool(weights),
            features_only=True,
            out_indices=list(map(strides.index, wanted)),
            **options,
        )
        if weights:  # timm would leave whatever the file lacks at random
            with safe_open(weights, "pt") as file:
                held = {key.replace(".", "_") for key in file.keys()}  # noqa: SIM118
            if any(key.replace(".", "_") not in held for key, _ in backbone.named_parameters()):
                raise KeyError(name)
    except Exception as error:  # the hub's client raises many kinds
        if weights:
            raise InvalidInput(f"The weights in {weights} are not those of {name}.") from error
        raise LaminaError(
            f"The starting weights timm/{name} could not be fetched from huggingface.co "
            f"({type(error).__name__}). Check this machine's connection, or set LAMINA_WEIGHTS."
        ) from error
    return backbone


def freeze_first_stage(backbone: Any) -> None:
    early = [stage["module"] for stage in backbone.feature_info.info if stage["reduction"] <= 4]
    starts = tuple(f"{spelling}." for module in early for spelling in (module, module.replace(".", "_")))
    names, weights = zip(*backbone.named_parameters(), strict=True)
    for weight in weights[: max((at + 1 for at, name in enumerate(names) if name.startswith(starts)), default=0)]:
        weight.requires_grad_(False)
