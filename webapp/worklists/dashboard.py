"""A study's progress, and how far its blind readers agree."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, Max, Q, Sum
from django.utils import timezone

from ml.evaluation.agreement import cohens_kappa, dice, fleiss_kappa
from webapp.annotations.models import STATEMENTS, Annotation, Assignment, Comparison, Decision, Duty
from webapp.annotations.states import State
from webapp.centers.models import User
from webapp.slides.access import blinded_slides
from webapp.slides.models import Stage
from webapp.studies.models import Study

SLOW_SECONDS, LONGEST_KEPT_SECONDS = 0.25, 600


class Dashboard:
    def __init__(self, user: User, study: Study) -> None:
        self._study = study
        self._seen = study.study_slides.exclude(slide__in=blinded_slides(user))
        self._approved = Annotation.objects.filter(
            study_slide__in=self._seen, reader=None, state=State.APPROVED
        ).exclude(key__in=STATEMENTS)
        self._comparisons = list(
            Comparison.objects.filter(study_slide__in=self._seen).annotate(mpp=F("study_slide__slide__mpp"))
        )

    @property
    def centers(self) -> list[dict[str, Any]]:
        stages: dict[int, dict[str, int]] = defaultdict(dict)
        for center, stage, count in self._study.study_slides.values_list("center", "stage").annotate(Count("id")):
            stages[center][Stage(stage).name.lower()] = count
        return [
            {"id": center.pk, "name": center.name, "stages": stages[center.pk]} for center in self._study.centers.all()
        ]

    @property
    def people(self) -> list[dict[str, Any]]:
        assignments = Assignment.objects.filter(study_slide__in=self._study.study_slides.all())
        is_review = Q(duty=Duty.REVIEW)
        counted = {
            "to_mark": assignments.filter(~is_review, is_done=False).values_list("user"),
            "submitted": assignments.filter(~is_review, is_done=True).values_list("user"),
            "to_review": assignments.filter(is_review).exclude(study_slide__stage=Stage.AGREED).values_list("user"),
            "approved_outlines": self._approved.values_list("creator"),
            "decisions": Decision.objects.filter(annotation__study_slide__in=self._seen).values_list("reviewer"),
        }
        counts: dict[str, dict[int, int]] = {name: dict(rows.annotate(Count("id"))) for name, rows in counted.items()}
        involved = Q(pk__in=self._study.memberships.values("user")) | Q(pk__in=set().union(*counts.values()))
        return [
            {"name": person.display_name, "center": person.center.name if person.center else ""}
            | {name: by_person.get(person.pk, 0) for name, by_person in counts.items()}
            for person in User.objects.filter(involved).select_related("center").order_by("username")
        ]

    @property
    def rounds(self) -> list[dict[str, int]]:
        last = self._seen.filter(stage=Stage.AGREED).annotate(last=Max("rounds__number")).values_list("last", flat=True)
        return [{"rounds": rounds, "slides": slides} for rounds, slides in sorted(Counter(filter(None, last)).items())]

    @property
    def labels(self) -> list[dict[str, Any]]:
        mpp = F("study_slide__slide__mpp")
        totals = self._approved.values_list("label").annotate(
            Count("id"), Count("study_slide", distinct=True), um2=Sum(F("area_px2") * mpp * mpp)
        )
        by_label = {label: rest for label, *rest in totals}
        rows = []
        for label in self._study.protocol.rules.labels:
            outlines, slides, um2 = by_label.get(label.name, (0, 0, 0))
            read = [
                [area * (found.mpp or 1) ** 2 for area in found.areas[label.name]]
                for found in self._comparisons
                if label.name in found.areas
            ]
            pooled = dice(sum(shared for shared, _ in read), sum(mean for _, mean in read))
            rows.append(
                {
                    "name": label.name,
                    "outlines": outlines,
                    "slides": slides,
                    "area_mm2": (um2 or 0) / 1e6,
                    "dice": pooled,
                    "slides_read": len(read),
                }
            )
        return rows

    @property
    def kappas(self) -> list[dict[str, Any]]:
        """For each question: Fleiss' over all readers, and then Cohen's for each pair."""
        names = {
            str(person.pk): person.display_name
            for person in User.objects.filter(
                pk__in={reader for found in self._comparisons for reader in found.answers}
            )
        }
        rows: list[dict[str, Any]] = []
        for question in ("lesion", "diagnosis"):
            slides = [
                {reader: said[question] for reader, said in found.answers.items() if said[question] is not None}
                for found in self._comparisons
            ]
            if slides := [answers for answers in slides if len(answers) > 1]:
                kappa = fleiss_kappa([list(answers.values()) for answers in slides])
                rows.append({"question": question, "readers": [], "slides": len(slides), "kappa": kappa})
            for first, second in combinations(sorted(names), 2):
                if pairs := [(said[first], said[second]) for said in slides if first in said and second in said]:
                    rows.append(
                        {
                            "question": question,
                            "readers": [names[first], names[second]],
                            "slides": len(pairs),
                            "kappa": cohens_kappa(pairs),
                        }
                    )
        return rows


def figures_for(user: User, study: Study) -> dict[str, Any]:
    """A large study's take long to count, so they are kept for a hundred times as long, for all but blind readers."""
    key, is_shared = f"dashboard:{study.pk}", not blinded_slides(user).exists()
    if is_shared and (kept := cache.get(key)):
        return dict(kept)
    started, dashboard = timezone.now(), Dashboard(user, study)
    figures = {name: getattr(dashboard, name) for name in ("centers", "people", "rounds", "labels", "kappas")}
    if is_shared and (seconds := (timezone.now() - started).total_seconds()) > SLOW_SECONDS:
        cache.set(key, figures | {"counted_at": started}, min(100 * seconds, LONGEST_KEPT_SECONDS))
    return figures | {"counted_at": None}
