"""A model as one file: a zip of JSON, TOML, safetensors and OpenVINO graphs. Nothing in it is run as code."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from ml.detectors.card import CARD_FILE, ModelCard
from ml.detectors.registry import find_detector
from ml.errors import DiskFull, InvalidInput
from ml.slides.archives import unpack
from ml.training.colour import QUANTILES

PROTOCOL_FILE = "protocol.toml"
LARGEST_BYTES = 2 * 10**9


def pack(folder: Path, protocol: str, file: IO[bytes]) -> None:
    card = ModelCard.load(folder)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(PROTOCOL_FILE, protocol)
        for name in (CARD_FILE, *find_detector(card.detector).files(card)):
            archive.write(folder / name, name)


def unpack_model(path: Path, folder: Path) -> tuple[ModelCard, str]:
    """Into a new folder. Gives the card, and the text of the model's protocol."""
    try:
        unpack(path, folder)
        card, protocol = ModelCard.load(folder), (folder / PROTOCOL_FILE).read_text(encoding="utf-8")
        detector = find_detector(card.detector)
        if {file.name for file in folder.iterdir()} != {CARD_FILE, PROTOCOL_FILE, *detector.files(card)}:
            raise InvalidInput("It does not hold the files that a model has.")
        for name in (None, *card.centers):
            fit = card.fit_for(name)
            is_sound = 0 <= fit.patch_threshold <= 1 and 0 <= (fit.slide_threshold or 0) <= 1
            if not is_sound or np.array(fit.colours, float).shape != (3, len(QUANTILES)):
                raise InvalidInput("Its thresholds or colours are not a model's.")
        detector.check(folder, card)
    except DiskFull:
        raise
    except Exception as error:  # a file from elsewhere can fail in any library
        cause = str(error) if isinstance(error, InvalidInput) else f"It is damaged ({type(error).__name__})."
        raise InvalidInput(f"This is not a model file that Lamina can use. {cause}") from error
    (folder / PROTOCOL_FILE).unlink()
    return card, protocol
