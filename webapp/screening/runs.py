"""Screening one slide, and saving its result."""

import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import DatabaseError, transaction

from ml.detectors.calls import Call
from ml.detectors.registry import load_model
from ml.detectors.screening import Screening, screen_slide
from ml.errors import UnreadableSlide
from ml.progress import Progress
from ml.slides.opening import Source
from webapp.centers.errors import Conflict
from webapp.detectors.consent import require_use_at
from webapp.detectors.models import TrainedModel
from webapp.detectors.promotion import active_models
from webapp.jobs.models import Job
from webapp.jobs.running import ClaimLost, Run, publish_folder
from webapp.jobs.storage import files_held
from webapp.screening.models import Finding, region_of
from webapp.screening.services import unscreened
from webapp.screening.shown import choose_shown
from webapp.slides.files import source_of
from webapp.slides.models import StudySlide


def screen(run: Run) -> None:
    """One slide. If it fails, its result says that it could not be assessed, so that no list is silent about it."""
    whole, entries = run.job.whole, StudySlide.objects.filter(pk=run.job.parameters["entry"])
    assert whole is not None
    if (entry := entries.select_related("slide", "center", "study").first()) is None:
        return
    chosen = TrainedModel.objects.filter(pk=whole.parameters["model"] or 0, is_discarded=False).first()
    if (model := chosen if whole.parameters["model"] else active_models(entry.study).get(entry.center_id)) is None:
        raise Conflict("Its model was discarded, or is no longer active.")
    if not unscreened(model, entries).exists():
        return
    require_use_at(model, entry.center_id)
    slide, failure = entry.slide, None
    try:
        screening = screen_file(
            model, source_of(slide), slide.mpp, slide.stain, model.name_for(entry.center), run.scratch, run
        )
    except (ClaimLost, OSError, DatabaseError):
        raise
    except Exception as error:
        remark = str(error) if isinstance(error, UnreadableSlide) else "Screening failed. The job's log says why."
        screening, failure = Screening(Call.UNASSESSABLE, remark, is_partly_unread=True), error
    with run.saving():
        save_result(model, entry, screening, run.scratch, whole)
    if failure:
        raise failure


def screen_file(
    model: TrainedModel,
    source: Source,
    mpp: float | None,
    stain: str,
    center: str | None,
    folder: Path,
    progress: Progress,
) -> Screening:
    if not model.protocol.rules.accepts_stain(stain):
        return Screening(Call.UNASSESSABLE, f"The model is not made for the stain {stain or 'H&E'}.")
    return screen_slide(load_model(model.folder), source, mpp, center, folder, progress)


def save_result(
    model: TrainedModel, study_slide: StudySlide, screening: Screening, folder: Path, job: Job | None
) -> None:
    """Store a screening and take over its folder. The caller holds a transaction."""
    entry = StudySlide.objects.select_for_update().filter(pk=study_slide.pk).first()
    still_so = StudySlide.objects.filter(pk=study_slide.pk, slide__revision=study_slide.slide.revision)
    if not (entry and unscreened(model, still_so).exists()):
        return  # meanwhile it was binned, screened by another job, or given another scale or stain
    for failed in model.results.filter(study_slide=entry, may_be_retried=True):
        if failed.sign_offs.exists() or failed.findings.exclude(verdict="").exists():
            model.results.filter(pk=failed.pk).update(job=None)
        else:
            transaction.on_commit(partial(_remove, failed.folder))
            failed.delete()
    result = model.results.create(
        study_slide=study_slide,
        job=job,
        call=screening.call,
        remark=screening.remark,
        score=screening.score,
        ratio=screening.ratio,
        is_unfamiliar=screening.is_unfamiliar,
        may_be_retried=screening.is_partly_unread and screening.call is Call.UNASSESSABLE,
        slide_revision=study_slide.slide.revision,
        cell_px=screening.cell_px,
        seconds=screening.seconds,
    )
    Finding.objects.bulk_create(
        Finding(result=result, rank=rank, **region_of(finding))
        for rank, finding in enumerate(screening.findings, start=1)
    )
    choose_shown(model.study, still_so)
    publish_folder(folder, result.folder)


def _remove(folder: Path) -> None:
    with suppress(Conflict), files_held(wait_seconds=0):  # a backup that is under way may need it
        shutil.rmtree(folder, ignore_errors=True)
