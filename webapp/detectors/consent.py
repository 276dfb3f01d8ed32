"""Where a model may be used, given what the centers that it learnt from allow."""

from django.db.models import QuerySet

from webapp.centers.errors import NotAllowed
from webapp.centers.models import Center
from webapp.detectors.models import TrainedModel, TrainingSlide
from webapp.slides.models import Shelf, StudySlide


def confined_by(model: TrainedModel) -> list[Center]:
    """The centers that it learnt from, and that keep such models to themselves."""
    return [
        center
        for center in Center.objects.filter(confining_studies=model.study_id)
        if TrainingSlide.objects.filter(model__in=model.lineage, case__center=center).exists()
    ]


def may_use_at(model: TrainedModel, center_id: int | None) -> bool:
    """No center means anywhere, as for an exported file."""
    return all(center.pk == center_id for center in confined_by(model))


def open_centers(model: TrainedModel) -> list[int]:
    confining = {center.pk for center in confined_by(model)}
    return [pk for pk in model.study.centers.values_list("pk", flat=True) if confining <= {pk}]


def require_use_at(model: TrainedModel, center_id: int | None) -> None:
    if refusing := [center.name for center in confined_by(model) if center.pk != center_id]:
        raise NotAllowed(
            f"Model {model.pk} learnt from slides of {refusing[0]}, which does not allow its use elsewhere."
        )


def learnt_from_withdrawn(model: TrainedModel) -> QuerySet[TrainingSlide]:
    withdrawn = StudySlide.on_any_shelf.filter(study=model.study_id, shelf=Shelf.WITHDRAWN)
    return TrainingSlide.objects.filter(model__in=model.lineage, slide__in=withdrawn.values("slide"))
