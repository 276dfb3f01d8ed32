"""Removing a slide for good: its pixels and all that was made from them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from ml.slides.opening import close_slides
from webapp.centers.audit import record
from webapp.centers.errors import Conflict, NotAllowed
from webapp.centers.models import User
from webapp.detectors.models import TrainingSlide
from webapp.intake.models import ImportedFile
from webapp.jobs.storage import files_held
from webapp.screening.models import Result
from webapp.slides.access import require_keeper
from webapp.slides.cases import forget_if_empty
from webapp.slides.models import Shelf, Slide, StudySlide
from webapp.studies.access import studies_of
from webapp.studies.models import Role

BLANK = {"path": "", "file_name": "", "parts": [], "fingerprint": "", "stain": "", "diagnosis": ""}


@files_held(wait_seconds=2)
@transaction.atomic
def purge(actor: User, slides: Sequence[Slide]) -> list[int]:
    """Returns the models that learnt from these slides. They stay, as does a file that lies in an archive."""
    locked = Slide.objects.select_for_update().filter(pk__in=[slide.pk for slide in slides])
    entries = StudySlide.on_any_shelf.filter(slide__in=slides)
    for slide in locked:
        require_keeper(actor, slide)
        if slide.shelf != Shelf.BIN:
            raise Conflict(f"{slide.name} is no longer in the bin.")
    if entry := entries.exclude(shelf=Shelf.WITHDRAWN).exclude(study__in=studies_of(actor, Role.ADMIN)).first():
        raise NotAllowed(f"Purging {entry.name} needs the admin role in every study that holds it.")
    results = Result.objects.filter(study_slide__in=entries)
    folders = [slide.folder for slide in slides] + [result.folder for result in results]
    for made in (results, ImportedFile.objects.filter(slide__in=slides), entries):  # annotations go with the entries
        made.delete()
    TrainingSlide.objects.filter(slide__in=slides).update(hard_negatives=[])
    locked.update(shelf=Shelf.PURGED, **BLANK)
    for slide in slides:
        slide.search_terms.all().delete()
        # A patient that a model has seen must stay known, so as never to test that model.
        if not TrainingSlide.objects.filter(case=slide.case).exists():
            forget_if_empty(slide.case)
        record(actor, "slide purged", slide=slide.pk)
    # Before the commit: after a crash the slide is still in the bin, and can be purged again.
    for folder in filter(Path.exists, folders):
        shutil.rmtree(folder)
    close_slides()
    return sorted(set(TrainingSlide.objects.filter(slide__in=slides).values_list("model", flat=True)))
