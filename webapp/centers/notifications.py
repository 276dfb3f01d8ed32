"""Telling people of work that waits for them: in the app, and by e-mail where that is set up."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from webapp.centers.models import Notification, User

GATHERING = timedelta(minutes=2)  # so that a burst is one e-mail, and what was read meanwhile is none
RETRY, GIVING_UP = timedelta(minutes=10), timedelta(days=2)
logger = logging.getLogger(__name__)


def notify(user_ids: Iterable[int | None], actor: User | None, text: str, path: str) -> None:
    """Nobody is told of their own doing."""
    mail_after = timezone.now() + GATHERING if settings.EMAIL_HOST else None
    Notification.objects.bulk_create(
        Notification(user_id=user_id, text=text, path=path, mail_after=mail_after)
        for user_id in set(user_ids)
        if user_id and user_id != (actor and actor.pk)
    )


def try_to_mail(user: User, subject: str, body: str) -> bool:
    try:
        send_mail(subject, body, None, [user.email])
    except OSError as error:
        logger.warning("E-mail could not be sent: %s", type(error).__name__)
        return False
    return True


def send_due_mail() -> None:
    now = timezone.now()
    for user in User.objects.filter(pk__in=Notification.objects.filter(mail_after__lte=now).values("user")):
        waiting = list(user.notifications.filter(mail_after__isnull=False).order_by("id"))
        news = [item for item in waiting if not item.is_read and item.created_at > now - GIVING_UP]
        again = None
        if news and user.email and user.is_active:
            body = "\n\n".join(f"{item.text}\n{settings.LAMINA_URL}{item.path}" for item in news)
            again = None if try_to_mail(user, "Work waits for you in Lamina", body) else now + RETRY
        Notification.objects.filter(pk__in=[item.pk for item in waiting]).update(mail_after=again)
