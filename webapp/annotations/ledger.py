"""The one way in which annotations change: by the table of states, with nothing overwritten."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db import transaction

from ml.errors import InvalidInput
from ml.outlines.geometry import Shape, Spots, on_slide, shape_to_geojson, stored_shape
from webapp.annotations.models import DIAGNOSIS, STATEMENTS, Annotation, Decision, Duty, Version, vote_key
from webapp.annotations.sight import Sight
from webapp.annotations.stages import assigned, sum_up
from webapp.annotations.states import Action, State, is_settled, next_state, refusal
from webapp.centers.errors import NotAllowed, TooLarge
from webapp.centers.models import User
from webapp.slides.models import Stage, StudySlide
from webapp.studies.access import has_role, require_role
from webapp.studies.models import Role

MOST_A_SLIDE = 200_000
CHANGING = [field.name for field in Annotation._meta.fields if field.name not in ("id", "study_slide", "key", "reader")]


class Ledger:
    """One transaction's changes to one slide, which are written together, as there may be thousands."""

    def __init__(self, actor: User | None, study_slide: StudySlide) -> None:
        self.actor, self.study_slide, self.sight = actor, study_slide, Sight(actor, study_slide)
        self.round = study_slide.rounds.count()
        self._rules = study_slide.study.protocol.rules
        self._changed: dict[str, Annotation] = {}
        self._versions: list[Version] = []
        self._decisions: list[Decision] = []

    @property
    def is_reviewing(self) -> bool:
        """Whether what the actor draws now is a reviewer's correction of someone else's work."""
        is_under_review = self.study_slide.stage in (Stage.TO_REVIEW, Stage.RETURNED, Stage.TO_ADJUDICATE)
        return is_under_review and self.actor is not None and has_role(self.sight.role, Role.REVIEWER)

    def new(self, key: str) -> Annotation:
        return Annotation(study_slide=self.study_slide, reader=self.sight.reader, key=key, creator=self.actor)

    def content(self, key: str, label: str, shape: Shape | Spots | None) -> tuple[str, Shape | Spots | None]:
        """As it would be stored."""
        if key in STATEMENTS:
            if key == DIAGNOSIS and not label.strip():
                raise InvalidInput("The diagnosis is empty.")
            return " ".join(label.split()) if key == DIAGNOSIS else "", None
        if shape is None:
            raise InvalidInput("An outline needs a geometry.")
        slide = self.study_slide.slide
        return self._rules.label(label).name, on_slide(shape, slide.width_px, slide.height_px)

    def edit(self, item: Annotation, label: str, shape: Shape | Spots | None, **origin: Any) -> None:
        """`origin` is more of the new Version's fields."""
        label, shape = self.content(item.key, label, shape)
        geometry = shape_to_geojson(shape) if shape else None
        is_standing = item.version and item.state not in (State.DELETED, State.REJECTED, State.REMOVAL_PROPOSED)
        if is_standing and (item.label, item.geometry) == (label, geometry):
            return
        if item.agreed_version and item.state != State.APPROVED and item.author_id == self.sight.user_id:
            agreed = item.versions.get(number=item.agreed_version)
            if (agreed.label, agreed.geometry) == (label, geometry):
                self._revert(item, **origin)
                return
        self._advance(item, Action.EDIT)
        item.label, item.geometry, item.area_px2 = label, geometry, shape.area if shape else 0
        self._add_version(item, Action.EDIT, **origin)

    def delete(self, item: Annotation, **origin: Any) -> None:
        self._advance(item, Action.DELETE)
        self._add_version(item, Action.DELETE, **origin)

    def decide(self, item: Annotation, action: Action) -> None:
        """Asking for changes takes one reviewer; approving and rejecting are votes. The operator's word is final."""
        self._check(item, action)
        self._decisions.append(Decision(annotation=item, version=item.version, action=action, reviewer=self.actor))
        if self.actor and action != Action.REQUEST_CHANGES:
            item.votes = item.votes | {vote_key(self.actor): action.value}
            breaks_tie = item.is_tied and self.sight.breaks_ties(item.author_id)
            if not (breaks_tie or is_settled(item.votes.values(), self.study_slide.study.approvals_needed)):
                item.is_tied = len(set(item.votes.values())) > 1
                self._changed[item.key] = item
                return
        if action == Action.REJECT and item.agreed_version:
            self._revert(item)
            return
        was_approved = item.state == State.APPROVED
        self._advance(item, action)
        if action == Action.APPROVE or was_approved:
            item.agreed_version = item.version if item.state == State.APPROVED else None
            item.is_self_approved = item.state == State.APPROVED and item.author_id == self.sight.user_id

    def _revert(self, item: Annotation, **origin: Any) -> None:
        agreed = item.versions.get(number=item.agreed_version or 0)
        self._advance(item, Action.REVERT)
        item.label, item.geometry = agreed.label, agreed.geometry
        item.area_px2 = stored_shape(agreed.geometry).area if agreed.geometry else 0
        self._add_version(item, Action.REVERT, **origin)
        item.author_id, item.is_correction = agreed.author_id, False

    def _check(self, item: Annotation, action: Action) -> State:
        who = self.sight.standing(item.author_id, item.creator_id, item.is_correction)
        if refused := self.sight.lock or refusal(item.state, action, who):
            raise NotAllowed(refused)
        return next_state(item.state, action)

    def _advance(self, item: Annotation, action: Action) -> None:
        item.state, item.votes, item.is_tied = self._check(item, action), {}, False
        self._changed[item.key] = item

    def _add_version(self, item: Annotation, action: Action, **origin: Any) -> None:
        author = origin.pop("author", self.actor)
        item.version, item.author, item.round = item.version + 1, author, self.round
        item.is_correction = self.is_reviewing and author is not None and self.sight.user_id not in self._annotators
        content = {"label": item.label, "geometry": item.geometry, "author": author, "round": self.round}
        self._versions.append(Version(annotation=item, number=item.version, action=action, **content, **origin))

    @cached_property
    def _annotators(self) -> list[int]:
        return assigned(self.study_slide, Duty.ANNOTATE)

    def write(self) -> None:
        changed = list(self._changed.values())
        self.study_slide.revision += bool(changed)
        for item in changed:
            item.revision = self.study_slide.revision
        stored, new = [item for item in changed if item.pk], [item for item in changed if not item.pk]
        if new and self.study_slide.annotations.count() + len(new) > MOST_A_SLIDE:
            raise TooLarge(f"A slide may have {MOST_A_SLIDE:,} outlines in a study, deleted ones included.")
        Annotation.objects.bulk_create(new, 500)
        Annotation.objects.bulk_create(stored, 500, update_conflicts=True, update_fields=CHANGING, unique_fields=["id"])
        Version.objects.bulk_create(self._versions, 500)
        Decision.objects.bulk_create(self._decisions, 500)
        has_drawn = any(version.author and version.action != Action.REVERT for version in self._versions)
        if self.actor and has_drawn and not (self.sight.reader or self.is_reviewing):
            # So that the slide stays in their queue until they submit it.
            own, _ = self.study_slide.assignments.get_or_create(
                user=self.actor, duty=Duty.ANNOTATE, defaults={"is_own_choice": True}
            )
            own.is_done = own.is_done and self.study_slide.stage == Stage.TO_REVIEW
            own.save()
        self._changed, self._versions, self._decisions = {}, [], []


@contextmanager
def ledger_of(actor: User | None, study_slide: StudySlide) -> Iterator[Ledger]:
    """Locks the slide, and at the end writes the changes and sets its stage."""
    with transaction.atomic():
        require_role(actor, study_slide.study, Role.ANNOTATOR)
        study_slide.refresh_from_db(
            fields=["stage", "revision"], from_queryset=StudySlide.on_any_shelf.select_for_update()
        )
        yield (ledger := Ledger(actor, study_slide))
        ledger.write()
        sum_up(actor, study_slide)
