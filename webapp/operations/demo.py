"""The demo's study: synthetic slides from two centers, brought in by the ordinary import."""

import csv
import secrets
from pathlib import Path

from django.conf import settings

from ml.errors import LaminaError
from ml.progress import Progress, Stage
from ml.synthetic import PINK, PURPLE, write_synthetic_slide
from webapp.annotations.assignments import assign
from webapp.annotations.models import Duty
from webapp.centers.models import Center, User
from webapp.centers.services import create_center, create_person
from webapp.intake.manifest import read_manifest
from webapp.intake.manifest_import import import_rows
from webapp.intake.models import Outcome
from webapp.intake.registration import Intake
from webapp.slides.models import Stage as SlideStage
from webapp.studies.models import Role, Study
from webapp.studies.services import create_study, set_role

STUDY = "Synthetic demo"
CENTERS = {"demo-north": ("Demo North (synthetic)", PINK), "demo-south": ("Demo South (synthetic)", PURPLE)}
# For each center: what becomes of a patient's outlines, the split, and how many such patients there are.
PATIENTS = (("agreed", "train", 6), ("agreed", "test", 2), ("proposed", "", 1), ("unmarked", "", 1))
SLIDE_SIZE_PX = (4096, 3072)


def add_demo_study(progress: Progress) -> Study:
    folder = Path(settings.LAMINA_HOME, "demo")
    folder.mkdir(exist_ok=True)
    protocol = Path(__file__).with_name("demo_protocol.toml").read_text(encoding="utf-8")
    study = Study.objects.filter(name=STUDY).first() or create_study(None, STUDY, protocol)
    for slug, (name, _) in CENTERS.items():
        if not Center.objects.filter(slug=slug).exists():
            create_center(None, slug, name)
    for kind, manifest in _write_slides(folder, Stage(progress, 0, 0.95)).items():
        intake = Intake(None, study, folder / "scratch", approved=kind == "agreed", exhaustive=True)
        import_rows(intake, read_manifest(manifest).rows, folder, None, Stage(progress, 0.95, 1))
        for report in intake.reports:
            if report.outcome == Outcome.FAILED:
                raise LaminaError(f"{report.file}: {report.message}")
    return study


def _write_slides(folder: Path, progress: Progress) -> dict[str, Path]:
    """Two slides a patient, one with a lesion, and a manifest for each kind of patient."""
    patients = [(center, kind, split) for center in CENTERS for kind, split, count in PATIENTS for _ in range(count)]
    tables = {kind: [["slide", "annotations", "center", "patient", "split"]] for kind, _, _ in PATIENTS}
    for number, (center, kind, split) in enumerate(patients):
        progress.advance(number / len(patients), "Generating slides")
        for seed, has_lesion in ((2 * number, True), (2 * number + 1, False)):
            path = folder / f"synthetic-{seed:02d}.svs"
            outlines = path.with_suffix(".geojson")
            if not outlines.exists():
                write_synthetic_slide(path, SLIDE_SIZE_PX, CENTERS[center][1], has_lesion, seed)
            marked = "" if kind == "unmarked" else outlines.name
            tables[kind].append([path.name, marked, center, f"synthetic-{number:02d}", split])
    for kind, table in tables.items():
        with (folder / f"{kind}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
    return {kind: folder / f"{kind}.csv" for kind in tables}


def add_demo_accounts(study: Study) -> dict[str, str]:
    """An account for each role, in this study only, and their new random passwords."""
    passwords = {}
    center = Center.objects.get(slug=next(iter(CENTERS)))
    for role in Role:
        username = f"demo-{role}"
        person = User.objects.filter(username=username).first()
        if person and person.center != center:
            raise LaminaError(f"The username “{username}” belongs to someone outside the demo.")
        person = person or create_person(
            None, username, name=f"Demo {role}", center=center, is_center_admin=role == Role.ADMIN
        )
        passwords[username] = secrets.token_urlsafe(9)
        person.set_password(passwords[username])
        person.save()
        set_role(None, study, username, role)
    unmarked = list(study.study_slides.filter(stage=SlideStage.UNMARKED))
    assign(None, study, unmarked, Duty.ANNOTATE, [f"demo-{Role.ANNOTATOR}"], share=False)
    return passwords
