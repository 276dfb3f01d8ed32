from datetime import timedelta
from typing import Any

from django.utils import timezone

from webapp.centers.models import AuditEvent, User

ONE_VIEW = timedelta(minutes=15)


def record(actor: User | None, action: str, **details: Any) -> None:
    """Add to the audit trail. Details are ids, never patient identifiers.

    The actor's center sees it, and so does the `center` or else that of the `slide`, or else all of the `study`.
    """
    about = {f"{name}_id": details.get(name) for name in ("center", "study", "slide")}
    AuditEvent.objects.create(
        actor=actor, actor_center_id=actor.center_id if actor else None, action=action, details=details, **about
    )


def record_view(actor: User, action: str, slide: int) -> None:
    """Once for a stretch of looking, which takes hundreds of requests."""
    recent = AuditEvent.objects.filter(slide_id=slide, actor=actor, action=action, at__gt=timezone.now() - ONE_VIEW)
    if not recent.exists():
        record(actor, action, slide=slide)
