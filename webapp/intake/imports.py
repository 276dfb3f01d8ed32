"""Imports that are asked for in the browser: of uploaded files, or of a folder on the server."""

import os
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet

from ml.errors import InvalidInput
from ml.slides.discovery import files_under, named_like_slides
from webapp.centers.errors import Conflict, NotAllowed
from webapp.centers.models import Center, User
from webapp.intake import uploads
from webapp.intake.archive_folders import confined, folders_of
from webapp.intake.details import Details, Name
from webapp.intake.folder_import import COMPANIONS, NOT_LISTED, FolderImport, with_zipped
from webapp.intake.manifest import SUFFIXES, Manifest, read_manifest
from webapp.intake.models import Import, Outcome, Upload
from webapp.intake.registration import Intake, Report
from webapp.intake.rows import Row
from webapp.jobs.running import Run
from webapp.jobs.services import submit
from webapp.slides.pyramids import ask_for_pyramid
from webapp.studies.access import require_role, studies_of
from webapp.studies.models import Role, Study

PREVIEWED_FILES, PREVIEWED_SLIDES = 5000, 200


@dataclass(frozen=True)
class Request:
    folder: str = ""  # without one, the person's uploads
    pattern: str = ""
    manifest: str = ""  # the name of an upload, or of a file in the folder
    patient: str = ""
    stain: str = ""
    diagnosis: str = ""
    mpp: str = ""
    approved: bool = False
    exhaustive: bool = False

    @property
    def form(self) -> dict[str, str]:
        return {"patient": self.patient, "stain": self.stain, "diagnosis": self.diagnosis, "mpp": self.mpp}


def imports_of(user: User) -> QuerySet[Import]:
    """A report names files, so it is for whoever sent them and for the center's own admins."""
    own = Q(job__created_by=user, job__study__in=studies_of(user))
    return Import.objects.filter(own | Q(center=user.center_id, job__study__in=studies_of(user, Role.ADMIN)))


@transaction.atomic
def start_import(actor: User, study: Study, center_id: int | None, request: Request) -> Import:
    center = Center.objects.filter(pk=center_id or actor.center_id or 0).first()
    if center is None:
        raise InvalidInput("Choose the center that the slides belong to.")
    if center != actor.center and (request.folder or not actor.is_superuser):
        raise NotAllowed("You can add slides only for your own center.")
    if request.approved:
        require_role(actor, study, Role.ADMIN)
    waiting = list(uploads.waiting_uploads(actor, study))
    taken = [upload for upload in waiting if not request.folder or upload.name == request.manifest]
    if unfinished := [upload.name for upload in taken if upload.offset < upload.length]:
        raise Conflict(f"Not all of {unfinished[0]} has arrived. Let it finish, or remove it.")
    if not (taken or request.folder):
        raise InvalidInput("No uploaded files are waiting.")
    root = _folder(actor, study, request)
    Details(request.form, request.pattern, _manifest(request, waiting, root, center), [], set())  # refuse bad ones now
    title = f"Import {'a folder' if root else 'uploaded files'} for {center.name}"
    batch = Import.objects.create(job=submit(actor, study, "import", title, {}), center=center, request=asdict(request))
    Upload.objects.filter(pk__in=[upload.pk for upload in taken]).update(batch=batch)
    return batch


def preview(actor: User, study: Study, request: Request) -> dict[str, object]:
    """What the first slides would be given, from their names alone."""
    waiting, root = list(uploads.waiting_uploads(actor, study)), _folder(actor, study, request)
    files = {Name(upload.name): upload.file for upload in waiting}
    manifests = [name for name in files if name.suffix.lower() in SUFFIXES]
    if root:
        files = {Name(file.relative_to(root)): file for file in islice(files_under(root), PREVIEWED_FILES)}
        manifests += [name for name in files if name.suffix.lower() in SUFFIXES]
    names = with_zipped(files)
    slides = named_like_slides(names)
    manifest = _manifest(request, waiting, root, actor.center)
    details = Details(request.form, request.pattern, manifest, names, set(slides))
    rows = []
    for name in slides[:PREVIEWED_SLIDES]:
        shown = {"file": str(name), "patient": "", "stain": "", "diagnosis": "", "problem": ""}
        try:
            row = details.of(name, [name.parent] if name.suffix.lower() == ".dcm" else name.parents)
            shown |= _cells(row) if row else {"problem": NOT_LISTED}
        except InvalidInput as error:
            shown["problem"] = str(error)
        rows.append(shown)
    is_partial = len(slides) > PREVIEWED_SLIDES or len(files) == PREVIEWED_FILES
    has_outlines = bool(manifest and any(row.cells.get("annotations") for row in manifest.rows))
    return {
        "rows": rows,
        "is_partial": is_partial,
        "has_outlines": has_outlines,
        "manifests": list(map(str, manifests[:100])),
    }


def _cells(row: Row) -> dict[str, str]:
    return {"patient": row.patient, "stain": row.text("stain"), "diagnosis": row.text("diagnosis")}


def _folder(actor: User, study: Study, request: Request) -> Path | None:
    if not request.folder:
        return None
    require_role(actor, study, Role.ADMIN)
    if not (folder := confined(Path(request.folder), folders_of(actor.center))).is_dir():
        raise InvalidInput("The folder does not exist, or cannot be reached.")
    return folder


def _manifest(request: Request, sent: list[Upload], root: Path | None, center: Center | None) -> Manifest | None:
    if not request.manifest:
        return None
    if upload := next((upload for upload in sent if upload.name == request.manifest), None):
        if upload.offset < upload.length:
            raise Conflict("The manifest has not yet arrived.")
        return read_manifest(upload.file)
    if root is None:
        raise InvalidInput("The manifest is not among the uploaded files.")
    return read_manifest(confined(root / request.manifest, folders_of(center)))


class _RecordedIntake(Intake):
    """Each report is saved with its slide, so a second attempt goes on where the first one stopped."""

    batch: Import

    def report(self, report: Report) -> None:
        with self.saving():
            self.batch.files.create(
                file=report.file, outcome=report.outcome, message=report.message, slide=report.slide
            )
            if report.slide:
                ask_for_pyramid(self.actor, self.study, report.slide)


def run_import(run: Run) -> dict[str, int]:
    batch = Import.objects.get(job=run.job)
    actor, request, sent = run.job.created_by, Request(**batch.request), list(batch.uploads.all())
    assert actor is not None
    if batch.request:
        intake = _RecordedIntake(actor, run.job.study, run.scratch, request.approved, request.exhaustive, run.saving)
        intake.batch = batch
        folder = _folder(actor, run.job.study, request)
        allowed = folders_of(batch.center) if folder else None
        work = FolderImport(intake, batch.center, folder or _laid_out(sent, run.scratch), allowed)
        batch.files.filter(slide=None).delete()
        work.done = set(batch.files.values_list("file", flat=True))
        work.run(request.form, request.pattern, _manifest(request, sent, folder, batch.center), run)
        with run.saving():
            Import.objects.filter(pk=batch.pk).update(request={})
            uploads.remove(upload for upload in sent if not _is_still_needed(upload, work, request))
    return {"import": batch.pk, **{kind.value: batch.files.filter(outcome=kind).count() for kind in Outcome}}


def _laid_out(sent: list[Upload], scratch: Path) -> Path:
    """The uploads under their own names, as the files of one slide must be."""
    (root := scratch / "sent").mkdir()
    for upload in sent:
        (root / upload.name).parent.mkdir(parents=True, exist_ok=True)
        os.link(upload.file, root / upload.name)
    return root


def _is_still_needed(upload: Upload, work: FolderImport, request: Request) -> bool:
    is_companion = Name(upload.name).suffix.lower() in COMPANIONS and not request.folder
    return Name(upload.name) in work.worth_keeping or (is_companion and bool(work.worth_keeping))
