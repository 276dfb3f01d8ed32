"""A study of any size, with outlines, results and people. Its rows are generated, and all name one slide file."""

import random
from pathlib import Path

import orjson
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.harness import PROTOCOL
from ml.slides.examination import examine
from webapp.annotations.models import Annotation, Assignment, Duty, Version
from webapp.centers.models import User
from webapp.centers.services import create_center
from webapp.slides.files import attach
from webapp.slides.listing import copied_fields, search_terms
from webapp.slides.models import Case, SearchTerm, Slide, Stage, StudySlide
from webapp.studies.models import Role, Study
from webapp.studies.services import create_study

STAGES = {Stage.AGREED: 80, Stage.TO_REVIEW: 10, Stage.IN_PROGRESS: 10}
ASSIGNED_EACH = 25


def new_study() -> Study:
    study = create_study(None, "archive", PROTOCOL.read_text())
    study.centers.set([create_center(None, name, name) for name in ("north", "south", "east")])
    return study


@transaction.atomic
def fill(study: Study, count: int, file: Path) -> None:
    """Add slides up to that count."""
    rng, first, centers = random.Random(0), Slide.objects.count() // 2, list(study.centers.all())
    attach(like := Slide(pk=0), examined := examine(file), keep=False)
    same = {name: getattr(like, name) for name in ("path", "parts", "fingerprint", "format", "scanned_px")}
    same |= {"width_px": examined.slide.width_px, "height_px": examined.slide.height_px, "mpp": 0.5}
    cases = Case.objects.bulk_create(
        (
            Case(center=centers[n % len(centers)], number=n, patient_number=f"T{n:05d}", patient_key=f"t{n:05d}")
            for n in range(first, count // 2)
        ),
        2000,
    )
    slides = Slide.objects.bulk_create(
        (
            Slide(case=case, name=f"{case.pseudonym}-{stain}", stain=stain, **same)
            for case in cases
            for stain in ("HE", "p53")
        ),
        2000,
    )
    SearchTerm.objects.bulk_create((term for slide in slides for term in search_terms(slide)), 5000)
    entries = (
        StudySlide(
            study=study,
            slide=slide,
            stage=rng.choices(list(STAGES), list(STAGES.values()))[0],
            revision=1,
            score=(score := rng.random()),
            call="positive" if score > 0.8 else "negative",
            **copied_fields(slide),
        )
        for slide in slides
    )
    StudySlide.objects.bulk_create(entries, 2000)


@transaction.atomic
def add_outlines(a_slide: int, author: User) -> None:
    """In SQL, since a million through the ORM take minutes. To the slides that have none."""
    ring = [[100 + 40 * x, 100 + 40 * y] for x, y in ((0, 0), (2, 0), (3, 1), (3, 3), (1, 4), (0, 2), (0, 0))]
    geometry = orjson.dumps({"type": "Polygon", "coordinates": [ring]}).decode()
    of = Annotation._meta.db_table
    its = Version._meta.db_table
    last_entry, last = (
        Annotation.objects.order_by(f"-{name}").values_list(name, flat=True).first() or 0
        for name in ("study_slide", "id")
    )
    keys = " UNION ALL ".join(f"SELECT 'k{number}' AS key" for number in range(a_slide))
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {of} (study_slide_id, key, label, geometry, author_id, creator_id, round, state, version,
                is_correction, votes, is_tied, is_self_approved, is_example, area_px2, revision)
            SELECT entry.id, key, 'Carcinoma', %s, %s, %s, 0, CASE WHEN stage = %s THEN 'approved' ELSE 'proposed' END,
                1, false, '{{}}', false, false, false, 14400, 1
            FROM slides_studyslide entry CROSS JOIN ({keys}) keys WHERE entry.id > %s ORDER BY entry.id""",
            [geometry, author.pk, author.pk, Stage.AGREED.value, last_entry],
        )
        cursor.execute(
            f"""INSERT INTO {its} (annotation_id, label, geometry, author_id, round, number, action, editor,
                serial, created_at)
            SELECT id, label, geometry, author_id, 0, 1, 'edit', '', 0, %s FROM {of} WHERE id > %s""",
            [connection.ops.adapt_datetimefield_value(timezone.now()), last],
        )
        cursor.execute(
            """INSERT INTO annotations_round (study_slide_id, number, submitted_at, is_closed)
            SELECT id, 1, %s, stage = %s FROM slides_studyslide WHERE id > %s AND stage != %s""",
            [
                connection.ops.adapt_datetimefield_value(timezone.now()),
                Stage.AGREED.value,
                last_entry,
                Stage.IN_PROGRESS.value,
            ],
        )


def add_people(study: Study, annotators: int, reviewers: int) -> list[User]:
    people, centers = [], list(study.centers.all())
    waiting = iter(study.study_slides.filter(stage=Stage.IN_PROGRESS).values_list("pk", flat=True))
    for number, role in enumerate([Role.ANNOTATOR] * annotators + [Role.REVIEWER] * reviewers):
        people.append(person := User.objects.create_user(f"{role}-{number}", center=centers[number % len(centers)]))
        study.memberships.create(user=person, role=role)
        if role == Role.ANNOTATOR:
            own = (pk for _, pk in zip(range(ASSIGNED_EACH), waiting, strict=False))
            Assignment.objects.bulk_create(Assignment(study_slide_id=pk, user=person, duty=Duty.ANNOTATE) for pk in own)
    return people
