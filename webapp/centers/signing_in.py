"""The one way into a session. A password, a link or a hospital's provider begins it, and a code may have to end it."""

import time

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.contrib.auth import login, logout
from django.http import HttpRequest
from rest_framework.exceptions import Throttled

from ml.errors import InvalidInput
from webapp.centers import second_factor
from webapp.centers.audit import record
from webapp.centers.keys import sealed, unsealed
from webapp.centers.models import User

HALFWAY_SECONDS = 600


def limit_rate(request: HttpRequest, action: str, key: object) -> None:
    if not ratelimit.consume(request, action=action, key=str(key)):
        raise Throttled(detail="Too many attempts. Try again in a few minutes.")


def record_failure(request: HttpRequest, person: User | None, method: str) -> None:
    """Never what was typed: people type passwords into the wrong field."""
    about = {"person": person.pk, "center": person.center_id} if person else {}
    record(None, "sign-in failed", method=method, address=get_adapter().get_client_ip(request), **about)


def begin(request: HttpRequest, user: User, method: str) -> None:
    if user.totp_key or user.must_set_up_second_factor:
        logout(request)
        request.session["halfway"] = [user.pk, user.get_session_auth_hash(), method, time.time()]
    else:
        _complete(request, user, method)


def halfway_in(request: HttpRequest) -> User | None:
    """The person who has still to give a code."""
    pk, password_mark, _, since = request.session.get("halfway", (0, "", "", 0))
    user = User.objects.filter(pk=pk, is_active=True).first() if time.time() - since < HALFWAY_SECONDS else None
    return user if user and user.get_session_auth_hash() == password_mark else None


def offered_key(request: HttpRequest) -> str:
    """The same until it is set up, so that a reload does not spoil what a phone has scanned."""
    return unsealed(request.session.setdefault("offered_key", sealed(second_factor.new_key())))


def give_code(request: HttpRequest, user: User, code: str) -> None:
    """Sets the second factor up where there is none yet, and ends a sign-in that waits for it."""
    limit_rate(request, "second_factor", user.pk)
    try:
        if user.totp_key:
            second_factor.use_code(user, code)
        else:
            second_factor.set_up(user, offered_key(request), code)
            del request.session["offered_key"]
    except InvalidInput:
        record_failure(request, user, "code")
        raise
    if halfway := request.session.pop("halfway", None):
        _complete(request, user, f"{halfway[2]} and code")


def _complete(request: HttpRequest, user: User, method: str) -> None:
    login(request, user)
    request.session.pop("halfway", None)
    request.session["signed_in_at"] = request.session["active_at"] = time.time()
    record(user, "signed in", method=method, address=get_adapter().get_client_ip(request))
