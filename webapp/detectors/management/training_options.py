"""The options that `train` and `crossvalidate` share."""

from argparse import ArgumentTypeError
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from webapp.detectors.settings import DEFAULT_MINUTES, Settings


def _pair(typed: str) -> tuple[str, str]:
    name, equals, value = typed.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{typed}” needs an equals sign")
    return name, value


def _ratio(typed: str) -> tuple[str, int]:
    name, times = _pair(typed)
    if not times.strip().isdecimal():
        raise ArgumentTypeError(f"“{times}” is not a whole number")
    return name, int(times)


def add_training_options(parser: CommandParser) -> None:
    add = parser.add_argument
    add("--study", required=True, metavar="NAME")
    add("--center", required=True, action="append", help="repeat it for several centers")
    add("--recipe", default="default", help="default, published, or tiny for a quick trial")
    add("--backbone", default="", metavar="NAME", help="a convolutional model of timm's")
    add("--weights", type=Path, metavar="FILE", help="the backbone's starting weights, as safetensors")
    add("--seed", type=int, default=0)
    add("--minutes", type=float, default=DEFAULT_MINUTES, help="time limit for the networks (default: %(default)g)")
    add(
        "--group", dest="groups", type=_pair, action="append", default=[], metavar="LABEL=CLASS", help="regroup a label"
    )
    add("--steps", type=int, choices=(1, 2), help="of the segmenter (default: 2)")
    add("--class-a-label", action="store_true", help="the segmenter learns each label apart")
    add(
        "--ratio",
        dest="ratios",
        type=_ratio,
        action="append",
        default=[],
        metavar="CLASS=N",
        help="sample a class N times",
    )


def settings_from(options: dict[str, Any]) -> Settings:
    weights = str(options["weights"].resolve()) if options["weights"] else ""
    given: dict[str, Any] = options | {
        "weights": weights,
        "groups": dict(options["groups"]),
        "ratios": dict(options["ratios"]),
    }
    return Settings(**{field.name: given[field.name] for field in fields(Settings)})
