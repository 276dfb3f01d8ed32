"""What has been agreed of a slide: the only way from outlines to training and scoring."""

from collections.abc import Mapping
from dataclasses import dataclass

import shapely
from django.db import transaction
from django.db.models import F

from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import NEVER_NEGATIVE, TissueClass
from ml.outlines.geometry import Shape, Spots, stored_shape
from ml.outlines.raster import ClassMap
from webapp.annotations.models import COMPLETE, LESION_FREE, OPEN_SPOT, Version
from webapp.annotations.stages import consensus_of
from webapp.annotations.states import UNSETTLED, State
from webapp.slides.files import source_of
from webapp.slides.models import Stage, StudySlide

SPOT_RADIUS_UM = 128  # a point says that something is there, but not how far it reaches


@dataclass(frozen=True)
class Agreed:
    study_slide: StudySlide
    outlines: list[tuple[Shape, TissueClass]]
    labels: list[str]  # of each outline; blank for what is in doubt
    version_ids: list[int]
    is_exhaustive: bool
    is_single_reader: bool

    @property
    def is_empty(self) -> bool:
        return not (self.version_ids or self.is_exhaustive)

    def labelled(self) -> LabelledSlide:
        slide, outlines = self.study_slide.slide, ClassMap(self.outlines)
        assert slide.mpp is not None
        return LabelledSlide(
            source_of(slide),
            slide.mpp,
            str(slide.case_id),
            outlines,
            self.is_exhaustive,
            slide.case.center.slug,
            labels=self.labels,
        )


def agreed_on(study_slide: StudySlide, groups: Mapping[str, str] | None = None) -> Agreed:
    """`groups` puts some labels in other classes than the protocol does."""
    rules = study_slide.study.protocol.rules.regrouped(groups or {})
    consensus = consensus_of(study_slide)
    versions = Version.objects.filter(annotation__in=consensus, geometry__isnull=False).order_by("id")
    with transaction.atomic():
        approved = list(versions.filter(annotation__state=State.APPROVED, number=F("annotation__version")))
        # Any version counts: a lesion that someone proposes to shrink or relabel is still in dispute.
        disputed = list(versions.filter(annotation__state__in=UNSETTLED, label__in=rules.names_in(*NEVER_NEGATIVE)))
        doubts = [shapely.Point(thread.spot_px or ()) for thread in study_slide.threads.filter(OPEN_SPOT)]
        stated = set(consensus.filter(state=State.APPROVED, geometry__isnull=True).values_list("key", flat=True))
        is_single_reader = consensus.filter(state=State.APPROVED, is_self_approved=True).exists()
    agreed = [(stored_shape(version.geometry), rules.label(version.label).tissue_class) for version in approved]
    outlines = [(shape, tissue_class) for shape, tissue_class in agreed if isinstance(shape, Shape)]
    labels = [version.label for version, (shape, _) in zip(approved, agreed, strict=True) if isinstance(shape, Shape)]
    lesions = shapely.STRtree([shape for shape, tissue_class in outlines if tissue_class == TissueClass.LESION])
    spots = [shape for shape, tissue_class in agreed if isinstance(shape, Spots) and tissue_class in NEVER_NEGATIVE]
    unknown = [
        *(stored_shape(version.geometry) for version in disputed),
        *doubts,
        *(spot for spot in shapely.get_parts(spots) if not lesions.query(spot, "within").size),
    ]
    # What is unknown trains as nothing: not even as the approved stroma around it.
    radius_px = SPOT_RADIUS_UM / (study_slide.slide.mpp or 1)
    outlines += [
        (shape if isinstance(shape, Shape) else shape.buffer(radius_px), TissueClass.EXCLUDED) for shape in unknown
    ]
    has_lesion = any(tissue_class == TissueClass.LESION for _, tissue_class in agreed)
    is_vouched_for = COMPLETE in stated or (LESION_FREE in stated and not has_lesion)
    is_in_doubt = bool(disputed or doubts) or study_slide.stage == Stage.TO_ADJUDICATE
    ids = [version.pk for version in approved]
    return Agreed(
        study_slide, outlines, labels + [""] * len(unknown), ids, is_vouched_for and not is_in_doubt, is_single_reader
    )
