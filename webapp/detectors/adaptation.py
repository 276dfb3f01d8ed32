"""The job that adapts a model to a center's colours, with no labels."""

from ml.detectors.adaptation import adapt
from ml.training.colour import MOST_SLIDES
from webapp.centers.models import Center
from webapp.detectors import services
from webapp.detectors.data import unlabelled_sample
from webapp.detectors.models import Origin, TrainedModel, TrainingSlide, Use
from webapp.detectors.registering import register
from webapp.jobs.running import Run
from webapp.slides.models import Case


def adapt_to_colours(run: Run) -> dict[str, int]:
    job = run.job
    if model := TrainedModel.objects.filter(job=job).first():
        return {"model": model.pk}
    parent = TrainedModel.objects.get(pk=job.parameters["parent"])
    center = Center.objects.get(pk=job.parameters["center"])
    run.advance(0, "Measuring colours")
    sample = unlabelled_sample(job.study, center.pk, MOST_SLIDES)
    if not Case.objects.filter(center=center, is_test=True).exists():  # so that some can still be drawn for testing
        cases = list(dict.fromkeys(entry.slide.case_id for entry in sample))[::2]
        sample = {entry: grid for entry, grid in sample.items() if entry.slide.case_id in cases}
    card = adapt(parent.folder, center.slug, list(sample.values()), run.scratch)
    run.log(f"Measured the colours of {len(sample)} slides")
    with run.saving():
        model = register(
            run, card, parent, [center.slug], origin=Origin.ADAPTED, recipe=parent.recipe, seed=parent.seed
        )
        TrainingSlide.objects.bulk_create(
            TrainingSlide(model=model, slide=entry.slide, case=entry.slide.case, use=Use.COLOURS) for entry in sample
        )
        if job.created_by:
            services.start_survey(job.created_by, model, center.slug)
    return {"model": model.pk}
