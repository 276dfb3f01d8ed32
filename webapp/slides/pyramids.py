"""The job that builds a slide's missing pyramid."""

from ml.disk import reporting_a_full_disk
from ml.slides.deepzoom import thumbnail_jpeg
from ml.slides.examination import THUMBNAIL_SIDE
from ml.slides.opening import WithPyramid, close_slides, open_slide
from ml.slides.pyramid import build_pyramid
from webapp.centers.models import User
from webapp.jobs.models import Job
from webapp.jobs.running import Run
from webapp.jobs.services import submit
from webapp.slides.files import PYRAMID_FILE, THUMBNAIL_FILE, problem_of, source_of
from webapp.slides.models import Shelf, Slide
from webapp.studies.models import Study


def ask_for_pyramid(actor: User | None, study: Study, slide: Slide) -> Job | None:
    """Where one is needed, and is neither there nor under way. The caller holds a transaction."""
    if not (slide.needs_pyramid and (problem := problem_of(slide)) and problem.kind == "unprepared"):
        return None
    slide.pyramid_job = submit(actor, study, "pyramid", f"Build a pyramid for {slide.name}", {"slide": slide.pk})
    slide.save(update_fields=["pyramid_job"])
    return slide.pyramid_job


def build(run: Run) -> dict[str, int]:
    slide = Slide.objects.get(pk=run.job.parameters["slide"])
    if slide.shelf != Shelf.PURGED and source_of(slide) == slide.file:
        pyramid, thumbnail = run.scratch / PYRAMID_FILE, run.scratch / THUMBNAIL_FILE
        with reporting_a_full_disk():
            build_pyramid(open_slide(slide.file), pyramid, run)
            thumbnail.write_bytes(thumbnail_jpeg(open_slide(WithPyramid(slide.file, pyramid)), THUMBNAIL_SIDE))
        close_slides()  # an untiled image is held decoded in a temporary file
        with run.saving():
            if Slide.objects.filter(pk=slide.pk, fingerprint=slide.fingerprint).exists():  # not purged meanwhile
                thumbnail.replace(slide.folder / THUMBNAIL_FILE)
                pyramid.replace(slide.folder / PYRAMID_FILE)
    return {"slide": slide.pk}
