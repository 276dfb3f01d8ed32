"""One-time links, so that no password is ever a default or known to an admin."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from ml.errors import InvalidInput
from webapp.centers import tokens
from webapp.centers.audit import record
from webapp.centers.keys import hash_of
from webapp.centers.models import User, WelcomeLink
from webapp.centers.notifications import try_to_mail

LIFETIME = timedelta(days=7)
MAILS = {
    "invitation": ("You are invited to Lamina", LIFETIME, "7 days"),
    "reset": ("Choose a new password for Lamina", timedelta(hours=1), "an hour"),
}
USED = "This link has been used or has expired. Ask your admin for a new one."


@transaction.atomic
def issue_link(user: User | None) -> str:
    """The path of a new link, which replaces any earlier one. The token is a fragment, so that no log has it."""
    WelcomeLink.objects.filter(user=user).delete()
    return _new_link(user, LIFETIME)


def _new_link(user: User | None, lifetime: timedelta) -> str:
    token = secrets.token_urlsafe(32)
    WelcomeLink.objects.create(user=user, token_hash=hash_of(token), expires_at=timezone.now() + lifetime)
    return f"/welcome#{token}"


def needs_first_admin() -> bool:
    return not User.objects.filter(is_superuser=True, is_active=True).exists()


def find_link(token: str) -> WelcomeLink:
    link = WelcomeLink.objects.filter(token_hash=hash_of(token), expires_at__gt=timezone.now()).first()
    if link is None or not (link.user.is_active if link.user else needs_first_admin()):
        raise InvalidInput(USED)
    return link


@transaction.atomic
def accept_link(token: str, username: str, password: str) -> User:
    link = find_link(token)
    if not WelcomeLink.objects.filter(pk=link.pk).delete()[0]:
        raise InvalidInput(USED)
    set_password(user := link.user or User(username=username.lower(), is_superuser=True), password)
    WelcomeLink.objects.filter(user=user).delete()
    tokens.revoke(user, user.tokens.all())  # whoever had the old password may have made some
    return user


@transaction.atomic
def set_password(user: User, password: str) -> None:
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidInput(" ".join(error.messages)) from error
    user.save()
    record(user, "password set")


def ask_for_reset(name: str) -> None:
    """The sweeper sends the e-mail, so that the time an answer takes does not tell who has an account."""
    people = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name), is_active=True)
    if settings.EMAIL_HOST:
        people.exclude(email="").update(link_to_mail="reset")


def mail_links() -> None:
    for user in User.objects.exclude(link_to_mail=""):
        subject, lifetime, how_long = MAILS[user.link_to_mail]
        with transaction.atomic():
            User.objects.filter(pk=user.pk).update(link_to_mail="")
            link = settings.LAMINA_URL + _new_link(user, lifetime)
            record(None, "link e-mailed", person=user.pk, center=user.center_id)
        text = f"Your username is {user.username}. Choose your password here, within {how_long}:\n\n{link}"
        try_to_mail(user, subject, f"{text}\n\nIf you did not expect this, ignore it.")
