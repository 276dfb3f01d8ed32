"""Protocol files: labels, how they group into classes, accepted stains and the detector."""

import itertools
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass

LARGEST_PROTOCOL = 100_000
LONGEST_NAME = 100
MOST_LABELS = 200  # a mask has 8 bits
DETECTORS = ("patch-classifier", "two-step-segmenter")
DEFAULT_STAINS = ("H&E", "HES")
KEYS = ("name", "detector", "stains", "classes", "labels")
# They stand out from pink and purple tissue, and colour-blind readers can tell every class from every other.
COLOURS = {
    TissueClass.LESION: ("#ff9900", "#ffe500", "#cc3d00", "#ff7033"),
    TissueClass.OTHER_EPITHELIUM: ("#33bbff", "#0015ff", "#000fb2", "#3366ff"),
    TissueClass.NON_EPITHELIUM: ("#29665c", "#5c9966", "#abe68a", "#4c663d"),
    TissueClass.EXCLUDED: ("#000000", "#212121"),
}


@dataclass(frozen=True)
class Label:
    name: str
    tissue_class: TissueClass
    colour: str
    definition: str


@dataclass(frozen=True)
class ProtocolRules:
    name: str
    detector: str
    stains: tuple[str, ...]
    labels: tuple[Label, ...]

    def label(self, name: str) -> Label:
        """The label of that name, whatever its case and spacing."""
        for label in self.labels:
            if _loosely(label.name) == _loosely(name):
                return label
        raise InvalidInput(f"The protocol has no label “{name}”. It has: {', '.join(x.name for x in self.labels)}.")

    def names_in(self, *classes: TissueClass) -> list[str]:
        return [label.name for label in self.labels if label.tissue_class in classes]

    def regrouped(self, groups: Mapping[str, str]) -> "ProtocolRules":
        """With some labels in other classes, as one model has them."""
        moved = {name: class_named(to) for name, to in groups.items()}
        return replace(
            self, labels=tuple(replace(x, tissue_class=moved.get(x.name, x.tissue_class)) for x in self.labels)
        )

    def accepts_stain(self, stain: str) -> bool:
        """A slide with no stain stated is H&E."""
        return _stain_key(stain or "H&E") in map(_stain_key, self.stains)


def class_named(name: str) -> TissueClass:
    if (key := re.sub(r"[\s_-]+", "_", name.strip()).upper()) not in TissueClass.__members__:
        raise InvalidInput(f"There is no class “{name}”. Classes: {', '.join(TissueClass.__members__).lower()}.")
    return TissueClass[key]


def _loosely(name: str) -> str:
    return " ".join(name.casefold().split())


def _stain_key(stain: str) -> str:
    spelled_out = re.sub(r"ha?ematoxylin\w*", "h", stain.casefold()).replace("eosin", "e")
    return re.sub(r"\band\b|\W|_", "", spelled_out)


@lru_cache(maxsize=64)
def parse_protocol(source: str) -> ProtocolRules:
    if len(source) > LARGEST_PROTOCOL:
        raise InvalidInput(f"A protocol may have at most {LARGEST_PROTOCOL:,} characters.")
    try:
        document = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"The protocol is not valid TOML: {error}.") from error
    _refuse_unknown(document, KEYS, "The protocol")
    name, detector = document.get("name"), document.get("detector")
    if not _is_name(name):
        raise InvalidInput(f'The protocol needs a name of up to {LONGEST_NAME} characters: name = "…".')
    if detector not in DETECTORS:
        raise InvalidInput(f"The protocol's detector must be one of: {', '.join(DETECTORS)}.")
    stains = _names(document.get("stains", list(DEFAULT_STAINS)), "stains")
    return ProtocolRules(str(name).strip(), detector, tuple(stains), _labels(document))


def _labels(document: dict[str, Any]) -> tuple[Label, ...]:
    classes, details = document.get("classes", {}), document.get("labels", {})
    _refuse_unknown(classes, tuple(member.name.lower() for member in TissueClass), "[classes]")
    grouped = {member: _names(classes.get(member.name.lower(), []), member.name.lower()) for member in TissueClass}
    if sum(map(len, grouped.values())) > MOST_LABELS:
        raise InvalidInput(f"A protocol may have at most {MOST_LABELS} labels.")
    if not grouped[TissueClass.LESION]:
        raise InvalidInput('The protocol needs at least one lesion label under [classes]: lesion = ["…"].')
    _refuse_unknown(details, tuple(name for names in grouped.values() for name in names), "[labels]")
    labels: dict[str, Label] = {}
    for tissue_class, names in grouped.items():
        for name, default_colour in zip(names, itertools.cycle(COLOURS[tissue_class])):
            detail = details.get(name, {})
            _refuse_unknown(detail, ("definition", "colour"), f"The label “{name}”")
            colour = str(detail.get("colour", default_colour))
            if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
                raise InvalidInput(f"The colour of “{name}” must look like #ffb000.")
            if _loosely(name) in labels:
                raise InvalidInput(f"The label “{name}” is listed twice.")
            labels[_loosely(name)] = Label(name, tissue_class, colour, str(detail.get("definition", "")))
    return tuple(labels.values())


def _is_name(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= LONGEST_NAME


def _names(value: object, key: str) -> list[str]:
    if not isinstance(value, list) or not all(map(_is_name, value)):
        raise InvalidInput(f'In the protocol, {key} must be a list of names: {key} = ["…", "…"].')
    return [name.strip() for name in value]


def _refuse_unknown(table: object, known: tuple[str, ...], where: str) -> None:
    if not isinstance(table, dict):
        raise InvalidInput(f"{where} must be a table with the keys: {', '.join(known)}.")
    for key in table:
        if key not in known:
            raise InvalidInput(f"{where} has an unknown key “{key}”. Known keys: {', '.join(known)}.")
