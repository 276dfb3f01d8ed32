"""Who is to annotate, review or read which slide."""

from collections.abc import Sequence

from django.db import transaction

from ml.errors import InvalidInput
from webapp.annotations.ledger import ledger_of
from webapp.annotations.models import Comparison, Duty
from webapp.annotations.readings import unblind_if_all_are_in
from webapp.annotations.stages import assigned
from webapp.centers.audit import record
from webapp.centers.errors import NotAllowed
from webapp.centers.models import User
from webapp.centers.notifications import notify
from webapp.slides.models import StudySlide
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study
from webapp.studies.services import member_named

TO_DO = {Duty.ANNOTATE: "annotate", Duty.REVIEW: "review", Duty.READ: "read blind"}


@transaction.atomic
def assign(
    actor: User | None, study: Study, entries: Sequence[StudySlide], duty: Duty, usernames: Sequence[str], share: bool
) -> None:
    """Every slide to every person or, with `share`, to each in turn, keeping a case's slides together."""
    require_role(actor, study, Role.ADMIN)
    role = Role.REVIEWER if duty == Duty.REVIEW else Role.ANNOTATOR
    people = list(dict.fromkeys(member_named(study, username, role) for username in usernames))
    turns = {case: turn for turn, case in enumerate(dict.fromkeys(entry.slide.case_id for entry in entries))}
    counts = dict.fromkeys(people, 0)
    for entry in entries:
        chosen = [people[turns[entry.slide.case_id] % len(people)]] if share else people
        with ledger_of(actor, entry):
            if duty == Duty.READ:
                _blind(entry, chosen)
            for person in chosen:
                again = {"is_own_choice": False} | ({"is_done": False} if duty == Duty.ANNOTATE else {})
                counts[person] += entry.assignments.update_or_create(user=person, duty=duty, defaults=again)[1]
    for person, count in counts.items():
        if count:
            text = f"You have {count} more slide{'s' * (count > 1)} to {TO_DO[duty]} in {study.name}."
            notify([person.pk], actor, text, f"/studies/{study.pk}/slides?view=queue")
    record(
        actor,
        "slides assigned",
        study=study.pk,
        duty=duty,
        people=[person.pk for person in people],
        slides=[entry.slide_id for entry in entries],
    )


def _blind(entry: StudySlide, readers: list[User]) -> None:
    if Comparison.objects.filter(study_slide=entry).exists():
        raise InvalidInput(f"The readings of {entry.name} have been shown, so a new one would not be blind.")
    if len({*assigned(entry, Duty.READ), *(reader.pk for reader in readers)}) < 2:
        raise InvalidInput("A blind reading needs at least two readers for each slide.")
    entry.blinded.add(*readers)


@transaction.atomic
def unassign(actor: User, study: Study, entries: Sequence[StudySlide], duty: Duty, usernames: Sequence[str]) -> None:
    """A submitted reading stays, and an unfinished one is kept but not counted."""
    require_role(actor, study, Role.ADMIN)
    people = list(User.objects.filter(username__in=[username.lower() for username in usernames]))
    if duty == Duty.READ and actor in people:
        raise NotAllowed("You cannot lift your own blinding. Submit your reading, or ask another admin.")
    for entry in entries:
        with ledger_of(actor, entry):
            ended = entry.assignments.filter(duty=duty, user__in=people).exclude(duty=Duty.READ, is_done=True)
            leaving = list(ended.values_list("user", flat=True))
            ended.delete()
            if duty == Duty.READ:
                unblind_if_all_are_in(actor, entry)
                entry.blinded.remove(*leaving)
    record(
        actor,
        "slides unassigned",
        study=study.pk,
        duty=duty,
        people=[person.pk for person in people],
        slides=[entry.slide_id for entry in entries],
    )
