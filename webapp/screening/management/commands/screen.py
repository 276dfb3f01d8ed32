import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.db import transaction

from ml.detectors.calls import Call
from ml.detectors.screening import EPITHELIUM_FILE, FILTER_FILE, FINDINGS_FILE, HEATMAP_FILE, Screening
from ml.errors import InvalidInput
from ml.progress import Progress, Stage
from ml.slides.discovery import the_slide_in
from ml.slides.slide import checked_mpp
from webapp.centers.errors import NotAllowed
from webapp.centers.services import short_name
from webapp.detectors.consent import require_use_at
from webapp.detectors.models import Origin, TrainedModel
from webapp.detectors.services import model_numbered
from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.screening.runs import save_result, screen_file
from webapp.slides.files import file_problem, source_of
from webapp.slides.models import Slide
from webapp.studies.services import center_named


class Command(LaminaCommand):
    help = "Screen slide files. Results for slides of the model's study also appear in the viewer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--model", required=True, type=int)
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for heatmaps and findings")
        parser.add_argument("--center", help="whose colours and thresholds to use (default: the last one fitted)")
        parser.add_argument("--mpp", metavar="X", help="µm/px, in place of what the files say")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        model, files = model_numbered(options["model"]), options["files"]
        mpp = checked_mpp(options["mpp"]) if options["mpp"] else None
        asked = _center(model, options["center"]) if options["center"] else None
        options["out"].mkdir(parents=True, exist_ok=True)

        entries, lines, failures = [], [], []
        for number, (file, stem) in enumerate(zip(files, _distinct_stems(files), strict=True)):
            targets = {
                name: options["out"].resolve() / f"{stem}.{name}"
                for name in (HEATMAP_FILE, FINDINGS_FILE, FILTER_FILE, EPITHELIUM_FILE)
            }
            progress = Stage(self.progress, number / len(files), (number + 1) / len(files), Path(file).name)
            try:
                with the_slide_in(Path(file).resolve()) as path:
                    screening, is_calibrated = _screen(model, path, mpp, asked, targets, progress)
                lines.append(f"{file}: {screening.verdict}" + " (Not calibrated for its center.)" * (not is_calibrated))
            except (InvalidInput, NotAllowed) as error:
                screening, is_calibrated = Screening(Call.UNASSESSABLE, str(error)), False
                failures.append(f"{file}: {error}")
            paths = {
                name: str(target) if screening.cell_px and target.exists() else None for name, target in targets.items()
            }
            entries.append(
                {
                    "slide": file,
                    "score": screening.score,
                    "call": screening.call,
                    "ratio": screening.ratio,
                    "is_calibrated": is_calibrated,
                    "is_unfamiliar": screening.is_unfamiliar,
                    "remark": screening.remark,
                    "seconds": screening.seconds,
                    "cell_px": screening.cell_px,
                    "heatmap": paths[HEATMAP_FILE],
                    "findings": paths[FINDINGS_FILE],
                    "filter": paths[FILTER_FILE],
                    "epithelium": paths[EPITHELIUM_FILE],
                }
            )
        return Outcome(entries, "\n".join(lines), failures)


def _center(model: TrainedModel, name: str) -> str:
    """As the model's card has it, or blank for one that it lacks."""
    if model.origin == Origin.IMPORTED and short_name(name) in model.facts.centers:
        return short_name(name)
    return model.name_for(center_named(model.study, name)) or ""


def _distinct_stems(files: list[str]) -> list[str]:
    """Files of one name in different folders must not overwrite each other's results."""
    stems = [Path(file).stem for file in files]
    counts = Counter(stem.casefold() for stem in stems)
    return [stem if counts[stem.casefold()] == 1 else f"{stem}~{n}" for n, stem in enumerate(stems, start=1)]


def _screen(
    model: TrainedModel, path: Path, mpp: float | None, asked: str | None, targets: dict[str, Path], progress: Progress
) -> tuple[Screening, bool]:
    """A slide that Lamina knows is of its own center, unless one is asked for; any other, of the last one fitted."""
    known = next((slide for slide in Slide.objects.filter(path=str(path)) if not file_problem(slide)), Slide())
    source = source_of(known) if known.pk else path
    own = model.name_for(known.case.center) or "" if known.pk else model.facts.last_center
    center = own if asked is None else asked
    require_use_at(
        model,
        known.case.center_id
        if known.pk
        else model.study.centers.filter(slug=asked or "").values_list("pk", flat=True).first(),
    )
    with TemporaryDirectory(dir=settings.LAMINA_HOME, prefix="screening-") as scratch:
        folder = Path(scratch, "result")
        folder.mkdir()
        screening = screen_file(model, source, mpp or known.mpp, known.stain, center, folder, progress)
        for name, target in targets.items():
            if (folder / name).exists():
                shutil.copyfile(folder / name, target)
            else:
                target.unlink(missing_ok=True)  # an earlier run's files would pass for this one's
        with transaction.atomic():
            if (
                known.pk
                and center == own
                and mpp in (None, known.mpp)
                and (study_slide := model.study.study_slides.filter(slide=known).first())
            ):
                study_slide.slide = known
                save_result(model, study_slide, screening, folder, None)
    return screening, center in model.facts.centers and bool(model.facts.centers[center].validation)
