from pathlib import Path
from typing import ClassVar

from django.conf import settings
from django.db import models

from webapp.centers.models import Center, User
from webapp.jobs.models import Job
from webapp.studies.models import Study

NO_SCORE = -1.0


class Case(models.Model):
    """A patient at a center. `patient_number` is the hospital's own, and is shown only to its people."""

    center = models.ForeignKey(Center, models.PROTECT, related_name="cases")
    number = models.PositiveIntegerField()
    patient_number = models.CharField(max_length=100, blank=True)  # blank: unknown, and in no split
    patient_key = models.CharField(max_length=300, blank=True)  # the same, with letter case folded
    is_test = models.BooleanField(default=False)  # for good, and in every study
    slides_named = models.PositiveIntegerField(default=0)  # so that no name is ever given twice

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["center", "number"], name="one_case_a_number"),
            models.UniqueConstraint(
                fields=["center", "patient_key"], condition=~models.Q(patient_key=""), name="one_case_a_patient"
            ),
        )
        indexes = (models.Index(fields=["center", "patient_key"]),)

    @property
    def pseudonym(self) -> str:
        return f"{self.center.slug.upper()}-{self.number:04d}"


class Shelf(models.TextChoices):
    IN_USE = "in_use"
    BIN = "bin"
    WITHDRAWN = "withdrawn"  # by its center, from one study
    PURGED = "purged"  # only its name and case are left, for the records of models that learnt from it


class Slide(models.Model):
    """A slide's file, in an archive or in Lamina's own folder. Its path and file name can identify the patient."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="slides")
    name = models.CharField(max_length=100, unique=True)  # the case's pseudonym and a number
    shelf = models.CharField(max_length=10, choices=Shelf, default=Shelf.IN_USE)
    path = models.TextField(db_index=True)  # absolute, or from `folder` where Lamina keeps the file
    file_name = models.TextField(db_index=True)
    parts = models.JSONField(default=list)  # for each file: its path from the first one's folder, size and time
    fingerprint = models.CharField(max_length=64, db_index=True)
    format = models.CharField(max_length=30)
    width_px = models.PositiveIntegerField()
    height_px = models.PositiveIntegerField()
    scanned_px = models.JSONField(default=list)  # left, top, right, bottom
    needs_pyramid = models.BooleanField(default=False)
    pyramid_job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    mpp = models.FloatField(null=True)
    stain = models.CharField(max_length=100, blank=True)
    diagnosis = models.CharField(max_length=100, blank=True)
    revision = models.PositiveIntegerField(default=1)  # a new scale or stain outdates earlier results

    @property
    def folder(self) -> Path:
        """For the thumbnail, the pyramid and an uploaded file."""
        return Path(settings.LAMINA_HOME, "slides", str(self.pk))

    @property
    def file(self) -> Path:
        return self.folder / self.path

    @property
    def files(self) -> list[Path]:
        return [self.file.parent / name for name, _, _ in self.parts]

    @property
    def is_kept_by_lamina(self) -> bool:
        return not Path(self.path).is_absolute()


class SearchTerm(models.Model):
    """A name from one of its parts on. Matching the starts of these takes an index, where LIKE takes a scan."""

    slide = models.ForeignKey(Slide, models.CASCADE, related_name="search_terms")
    term = models.CharField(max_length=100)
    only_for = models.ForeignKey(Center, models.CASCADE, null=True, db_index=False, related_name="+")

    class Meta:
        indexes = (models.Index(fields=["term", "only_for", "slide"]),)


class Stage(models.IntegerChoices):
    """How far a slide's annotation has come, in the order in which the stages need someone."""

    RETURNED = 1
    TO_REVIEW = 2
    TO_ADJUDICATE = 3
    BLIND_READING = 4
    IN_PROGRESS = 5
    UNMARKED = 6
    AGREED = 7


STAGE_NAMES = [stage.name.lower() for stage in Stage]


class InUse(models.Manager["StudySlide"]):
    def get_queryset(self) -> models.QuerySet["StudySlide"]:
        return super().get_queryset().filter(shelf=Shelf.IN_USE)


class StudySlide(models.Model):
    """A slide's place in a study, to which that study's outlines and results belong.

    Most other fields are copies, so that a list of any length is filtered and sorted from one index.
    """

    study = models.ForeignKey(Study, models.PROTECT, related_name="study_slides", db_index=False)
    slide = models.ForeignKey(Slide, models.PROTECT, related_name="study_slides")
    shelf = models.CharField(max_length=10, choices=Shelf, default=Shelf.IN_USE)
    name = models.CharField(max_length=100)
    center = models.ForeignKey(Center, models.PROTECT, related_name="+", db_index=False)
    is_test = models.BooleanField()
    lacks_patient = models.BooleanField()
    lacks_scale = models.BooleanField()
    stage = models.PositiveSmallIntegerField(choices=Stage, default=Stage.UNMARKED)
    revision = models.PositiveIntegerField(default=0)  # counts changes to its annotations
    blinded = models.ManyToManyField(User, related_name="blinded_on")  # its readers, until all have submitted
    call = models.CharField(max_length=20, blank=True)  # of the latest result
    score = models.FloatField(default=NO_SCORE)
    ratio = models.FloatField(default=NO_SCORE)
    conclusion = models.CharField(max_length=20, blank=True)  # of the sign-off that stands
    awaits_screening = models.BooleanField(default=False)  # it arrived, or changed, in a study that screens arrivals

    objects: ClassVar[InUse] = InUse()  # first, so that a slide in the bin is in no query that does not ask for it
    on_any_shelf: ClassVar[models.Manager["StudySlide"]] = models.Manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["slide", "study"], name="a_slide_once_a_study"),)
        indexes = (
            models.Index(fields=["study", "shelf", "name", "center", "stage", "call", "is_test"]),
            models.Index(fields=["study", "shelf", "-score", "name", "center", "stage", "call", "is_test"]),
            models.Index(fields=["study", "shelf", "center", "name", "stage", "call", "is_test"]),
            models.Index(fields=["study", "shelf", "stage", "name", "center", "call", "is_test"]),
            models.Index(fields=["study", "shelf", "call", "name", "center", "stage", "is_test"]),
            models.Index(fields=["study", "shelf", "lacks_patient", "name"]),
            models.Index(fields=["study", "shelf", "lacks_scale", "name"]),
            models.Index(fields=["study", "shelf", "id"]),
            models.Index(fields=["study", "shelf", "conclusion", "-call", "-score", "name", "center", "is_test"]),
            models.Index(fields=["study"], condition=models.Q(awaits_screening=True), name="arrivals"),
        )

    @property
    def stage_name(self) -> str:
        return Stage(self.stage).name.lower()

    @property
    def viewer_path(self) -> str:
        return f"/studies/{self.study_id}/slides/{self.slide_id}"
