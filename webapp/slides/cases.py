"""Which patient a slide is of. Callers hold a transaction."""

from django.db.models import Max

from webapp.centers.audit import record
from webapp.centers.models import Center, User
from webapp.slides.models import Case, Shelf, Slide, StudySlide


def put_in_case(actor: User | None, slide: Slide, center: Center, patient: str) -> None:
    """Give the slide that patient's case, and a name in it. The caller saves the slide."""
    Center.objects.select_for_update(no_key=True).get(pk=center.pk)  # so that no number is given twice
    earlier = slide.case if slide.case_id else None
    case = center.cases.filter(patient_key=patient.casefold()).first() if patient else None
    if case is None:
        number = (center.cases.aggregate(last=Max("number"))["last"] or 0) + 1
        case = Case(center=center, number=number, patient_number=patient, patient_key=patient.casefold())
    case.slides_named += 1
    case.save()
    slide.case, slide.name = case, f"{case.pseudonym}-{case.slides_named}"
    if earlier and earlier.is_test and not case.is_test:
        reserve_for_testing(actor, case)


def reserve_for_testing(actor: User | None, case: Case) -> None:
    case.is_test = True
    case.save(update_fields=["is_test"])
    StudySlide.on_any_shelf.filter(slide__case=case).update(is_test=True)
    record(actor, "test patient reserved", center=case.center_id, case=case.pk)


def forget_if_empty(case: Case) -> None:
    """A test patient's number stays, or a new slide of theirs could train."""
    if not case.is_test and not case.slides.exclude(shelf=Shelf.PURGED).exists():
        Case.objects.filter(pk=case.pk).update(patient_number="", patient_key="")
