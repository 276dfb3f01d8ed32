"""The job that learns from outlines: training, calibration or fine-tuning."""

from dataclasses import asdict, replace

from django.db.models import Q

from ml.detectors.interface import Calibration
from ml.detectors.registry import find_detector
from ml.errors import NotEnoughData
from ml.evaluation.truth import LabelledSlide
from ml.outlines.geometry import as_shape, stored_shape
from ml.progress import Stage
from ml.training.splits import Split, split_by_patient
from webapp.annotations.agreed import Agreed
from webapp.centers.errors import Conflict
from webapp.centers.models import Center
from webapp.detectors.consent import confined_by
from webapp.detectors.data import digest_of, learnt_by, request_of, training_candidates, usable
from webapp.detectors.hard_negatives import HardNegative, HardNegatives, learnt_last, still_sound
from webapp.detectors.models import Origin, TrainedModel, TrainingSlide, Use
from webapp.detectors.readiness import missing_for_calls
from webapp.detectors.registering import register
from webapp.jobs.running import Run


def train(run: Run) -> dict[str, int]:
    return learn(run, None)


def learn(run: Run, offered: HardNegatives | None) -> dict[str, int]:
    """Train or calibrate or, with hard negatives, fine-tune."""
    job, study, center_ids = run.job, run.job.study, run.job.parameters["centers"]
    if model := TrainedModel.objects.filter(job=job).first():
        return {"model": model.pk}
    detector = find_detector(study.protocol.rules.detector)
    parent = TrainedModel.objects.filter(pk=job.parameters.get("parent", 0)).first()
    groups = parent.facts.groups if parent else job.parameters.get("groups", {})
    center = None if offered else Center.objects.get(pk=center_ids[0]).slug
    calibration = Calibration(parent.folder, center) if parent else None
    split, slides, hard = _material(run, parent, offered, groups)
    if calibration and calibration.center and not any(slide.center == calibration.center for slide in split.training):
        raise NotEnoughData("The center has too few usable slides to learn from. The log says which were left out.")
    if offered and not hard:
        raise NotEnoughData("Every accepted hard negative lies near a lesion, or on a slide that is under review.")
    for name, part in (("Training", split.training), ("Validation", split.validation)):
        run.log(f"{name}: {len(part)} slides of {len({slide.patient for slide in part})} patients")
    if missing := "" if offered else missing_for_calls(study, center_ids):
        run.log(f"The model will be exploratory, with heatmaps but no calls. There are only {missing}.")
    request = request_of(job, groups, digest_of(slides.values(), groups), bool(missing))
    card = detector.train(split, request, run.scratch, Stage(run, 0.01, 1), calibration)
    used = {slide: slides[slide] for slide in split.training + split.validation}
    was_alone = any(agreed.is_single_reader for agreed in used.values())
    taught = [each.is_unseen for some in hard.values() for each in some]
    earlier = (parent.facts.hard_negatives, parent.facts.unseen_hard_negatives) if parent else (0, 0)
    card = replace(
        card,
        is_single_reader=was_alone or bool(parent and parent.facts.is_single_reader),
        groups=groups,
        hard_negatives=len(taught) or earlier[0],
        unseen_hard_negatives=sum(taught) if taught else earlier[1],
    )
    origin = Origin.FINE_TUNED if offered else Origin.CALIBRATED if parent else Origin.TRAINED
    with run.saving():
        if study.study_slides.filter(pk__in=[agreed.study_slide.pk for agreed in used.values()]).count() < len(used):
            raise Conflict(
                "Slides that it learnt from were withdrawn or binned meanwhile, so no model was made. Start again."
            )
        centers = {slide.center for slide in used if not offered}
        model = register(run, card, parent, centers, origin=origin, recipe=request.recipe, seed=request.seed)
        TrainingSlide.objects.bulk_create(
            TrainingSlide(
                model=model,
                slide=agreed.study_slide.slide,
                case_id=int(slide.patient),
                use=Use.VALIDATION if slide in split.validation else Use.TRAINING,
                was_exhaustive=agreed.is_exhaustive,
                outline_version_ids=agreed.version_ids,
                hard_negatives=list(map(asdict, hard.get(slide, ()))),
            )
            for slide, agreed in used.items()
        )
    return {"model": model.pk}


def _material(
    run: Run, parent: TrainedModel | None, offered: HardNegatives | None, groups: dict[str, str]
) -> tuple[Split, dict[LabelledSlide, Agreed], dict[LabelledSlide, list[HardNegative]]]:
    """The slides on each side, what is agreed of each, and the hard negatives on those that train."""
    study, asked = run.job.study, run.job.parameters
    chosen, inherited = Q(pk__in=training_candidates(study, asked["centers"]).values("pk")), {}
    if parent:
        labelled = learnt_by(parent).exclude(use=Use.COLOURS)
        inherited = {str(case): use == Use.VALIDATION for case, use in labelled.values_list("slide__case", "use")}
        if offered or parent.facts.settings["replays"]:
            offered = offered or learnt_last(parent)
            earlier = Q(slide__in=labelled.values("slide")) | Q(slide__in=list(offered))
            # What a center keeps to itself would confine a model that was free.
            chosen |= earlier & ~Q(
                center__in=study.confining_centers.exclude(pk__in=[each.pk for each in confined_by(parent)])
            )
    offered = offered or {}
    candidates = study.study_slides.filter(chosen, is_test=False).select_related("slide__case__center")
    slides = usable(candidates.order_by("slide_id"), Stage(run, 0, 0.01), groups, offered)
    mined = {slide: agreed.study_slide for slide, agreed in slides.items() if agreed.study_slide.slide_id in offered}
    inherited = {slide.patient: False for slide in mined} | inherited
    outlined = [slide for slide, agreed in slides.items() if not agreed.is_empty]
    kinds_in = find_detector(study.protocol.rules.detector).kinds_in
    split, hard = split_by_patient(outlined, asked["request"]["seed"], inherited, kinds_in), {}
    for slide, entry in mined.items():
        if not inherited[slide.patient] and (sound := still_sound(offered[entry.slide_id], entry, groups)):
            hard[slide] = sound
            slide.set_hard_negatives([as_shape(stored_shape(each.geometry)) for each in sound])
            split.training.extend([slide] * (slide not in split.training))
    return split, slides, hard
