"""Which of a study's slides may train a model, and which may test it."""

import hashlib
import random
from collections.abc import Collection, Iterable, Mapping

from django.db.models import Exists, OuterRef, Q, QuerySet

from ml.detectors.interface import TrainingRequest
from ml.detectors.registry import find_detector
from ml.errors import NotEnoughData, UnreadableSlide
from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import NEVER_NEGATIVE
from ml.progress import Progress
from ml.slides.opening import open_slide
from ml.slides.patch_grid import PatchGrid
from webapp.annotations.agreed import Agreed, agreed_on
from webapp.annotations.models import Annotation
from webapp.annotations.states import State
from webapp.detectors.models import TrainedModel, TrainingSlide
from webapp.jobs.models import Job
from webapp.jobs.running import scratch_of
from webapp.slides.files import file_problem, source_of
from webapp.slides.models import Case, Stage, StudySlide
from webapp.studies.models import Study
from webapp.studies.protocol_format import class_named


def with_approvals(study: Study, center_ids: Iterable[int]) -> QuerySet[StudySlide]:
    has_approvals = Exists(Annotation.objects.filter(study_slide=OuterRef("pk"), state=State.APPROVED))
    slides = study.study_slides.filter(has_approvals, slide__case__center__in=center_ids)
    return slides.select_related("slide__case__center").order_by("slide_id")


def training_candidates(study: Study, center_ids: Iterable[int]) -> QuerySet[StudySlide]:
    return with_approvals(study, center_ids).filter(slide__case__is_test=False)


def learnt_by(model: TrainedModel) -> QuerySet[TrainingSlide]:
    """What the model or any of its forebears learnt from."""
    return TrainingSlide.objects.filter(model__in=model.lineage)


def testing_candidates(model: TrainedModel, center_ids: Iterable[int]) -> QuerySet[StudySlide]:
    """Someone reserved for testing only after a model learnt from them tests neither it nor its descendants."""
    seen = Q(slide__case__in=learnt_by(model).values("case")) | Q(
        slide__case__in=learnt_by(model).values("slide__case")
    )
    return with_approvals(model.study, center_ids).filter(slide__case__is_test=True).exclude(seen)


def why_unusable(study_slide: StudySlide, needs_patient: bool = True) -> str | None:
    slide = study_slide.slide
    if needs_patient and not slide.case.patient_number:
        return "its patient is unknown"
    if not study_slide.study.protocol.rules.accepts_stain(slide.stain):
        return "the protocol does not accept its stain"
    coarsest_mpp = find_detector(study_slide.study.protocol.rules.detector).coarsest_mpp
    return "its scale is unknown or too coarse" if slide.mpp is None or slide.mpp > coarsest_mpp else None


def unlabelled_sample(study: Study, center_id: int, most: int) -> dict[StudySlide, PatchGrid]:
    """Some of a center's slides at random, those not yet annotated first, and none of a test patient.

    A slide with no patient could be a test patient's, so it is taken only while the center has none.
    """
    entries = study.study_slides.filter(center=center_id, is_test=False, lacks_scale=False)
    has_test_patients = Case.objects.filter(center=center_id, is_test=True).exists()
    ids = list(entries.order_by("id").values_list("stage", "pk"))
    random.Random(0).shuffle(ids)
    sample = {}
    for _, pk in sorted(ids, key=lambda pair: pair[0] != Stage.UNMARKED):
        entry = entries.select_related("slide__case").get(pk=pk)
        if not (why_unusable(entry, has_test_patients) or file_problem(entry.slide)):
            sample[entry] = PatchGrid(open_slide(source_of(entry.slide)), entry.slide.mpp or 0)
        if len(sample) == most:
            break
    if not sample:
        raise NotEnoughData(
            "The center has no slide outside its test patients with a known scale and an accepted stain."
        )
    return sample


def digest_of(slides: Iterable[Agreed], groups: Mapping[str, str]) -> str:
    facts = [
        (
            each.study_slide.slide_id,
            each.study_slide.slide.revision,
            each.version_ids,
            len(each.outlines),
            each.is_exhaustive,
        )
        for each in slides
    ]
    return hashlib.sha256(repr([facts, sorted(groups.items())]).encode()).hexdigest()


def usable(
    candidates: QuerySet[StudySlide], progress: Progress, groups: Mapping[str, str], even_if_bare: Collection[int] = ()
) -> dict[LabelledSlide, Agreed]:
    """The candidates that a detector can use. The log says why any other was left out."""
    found = {}
    for number, study_slide in enumerate(candidates):
        progress.advance(number / len(candidates), "Reading outlines")
        slide = study_slide.slide
        if cause := why_unusable(study_slide):
            progress.log(f"Left out {slide.name}: {cause}")
        elif not (agreed := agreed_on(study_slide, groups)).is_empty or slide.pk in even_if_bare:
            try:
                found[agreed.labelled()] = agreed
            except UnreadableSlide as error:
                raise UnreadableSlide(f"{slide.name}: {error}") from error
    return found


def never_less_than_lesion(groups: Mapping[str, str]) -> dict[str, str]:
    """What either the protocol or a model takes for a lesion, or leaves out, is never a hard negative."""
    return {label: to for label, to in groups.items() if class_named(to) in NEVER_NEGATIVE}


def request_of(job: Job, groups: Mapping[str, str], digest: str, is_exploratory: bool = False) -> TrainingRequest:
    """The checkpoint is named for its data, so that training starts over if outlines changed while it was down."""
    return TrainingRequest(
        **job.parameters["request"],
        labels={label.name: label.tissue_class for label in job.study.protocol.rules.regrouped(groups).labels},
        is_exploratory=is_exploratory,
        checkpoint=scratch_of(job) / f"{digest}.safetensors",
    )
