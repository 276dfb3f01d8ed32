import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from ml.detectors.interface import TrainingRequest
from ml.detectors.registry import find_detector
from ml.progress import Unwatched
from ml.synthetic import PINK, PURPLE, write_synthetic_slide
from ml.training.splits import split_by_patient
from tests.slides import labelled_from_file

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


def write_center(folder, center, stain, first_seed, patients):
    """A clear slide and a lesion slide of each patient, given as their files' stem and their manifest cells."""
    rows = ["slide,annotations,center,patient,split"]
    for number, (stem, cells) in enumerate(patients.items()):
        for has_lesion, kind in enumerate(("clear", "lesion")):
            name, seed = f"{stem}-{kind}", first_seed + number * 2 + has_lesion
            write_synthetic_slide(folder / f"{name}.svs", (2048, 2048), stain, bool(has_lesion), seed)
            rows.append(f"{name}.svs,{name}.geojson,{center},{cells}")
    (folder / "manifest.csv").write_text("\n".join(rows))


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Fills a folder once for all the processes of a run, which `make test` gives one LAMINA_TEST_SCRATCH."""
    shared = Path(os.environ.get("LAMINA_TEST_SCRATCH") or tmp_path_factory.mktemp("shared"))

    def made_once(name, fill):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.done").exists():
                (shared / name).mkdir(exist_ok=True)
                fill(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return made_once


@pytest.fixture(scope="session")
def test_data():
    if not os.environ.get("LAMINA_TEST_DATA"):
        pytest.skip("LAMINA_TEST_DATA does not name the folder of real slides")
    return Path(os.environ["LAMINA_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def cohort(made_once):
    """Synthetic slides of five patients: p0-lesion.svs, p0-clear.svs and so on, with outlines and a manifest."""
    patients = {f"p{n}": f"MRN-{n},{'test' if n == 4 else 'train'}" for n in range(5)}
    return made_once("cohort", lambda folder: write_center(folder, "north", PINK, 0, patients))


@pytest.fixture(scope="session")
def model_folder(cohort, made_once):
    """A tiny model that has not seen patient 4."""

    def train(folder):
        split = split_by_patient([labelled_from_file(path) for path in sorted(cohort.glob("p[0-3]*.svs"))], seed=0)
        find_detector("patch-classifier").train(split, TrainingRequest("tiny", 0, 5), folder, Unwatched()).save(folder)

    return made_once("model", train)


@pytest.fixture(scope="session")
def south(made_once):
    """A center that stains otherwise: eight patients, each with a lesion slide and a clear one. Two are for testing."""
    patients = {f"s{n}": f"S-{n},{'test' if n > 5 else ''}" for n in range(8)}
    return made_once("south", lambda folder: write_center(folder, "south", PURPLE, 100, patients))
