"""Who is asking: a session that has not been idle too long, or an API token."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from webapp.centers.audit import record
from webapp.centers.keys import hash_of
from webapp.centers.models import DEFAULT_IDLE_MINUTES, ApiToken, User

NOTING_SECONDS = 30  # so that few requests write


class ActiveSession(authentication.SessionAuthentication):
    """Browsers poll, so they say in X-Idle-Seconds how long ago their person last did anything."""

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if not (found := super().authenticate(request)):
            return None
        user, session, now = found[0], request.session, time.time()
        idle, noted = request.headers.get("X-Idle-Seconds", ""), session.get("active_at", now)
        limit = 60 * (user.center.idle_minutes if user.center else DEFAULT_IDLE_MINUTES)
        is_old = now - session.get("signed_in_at", now) > settings.SESSION_COOKIE_AGE
        if now - noted > limit or is_old or user.must_set_up_second_factor:
            record(user, "signed out", was_automatic=True)
            logout(request._request)
            return None
        active_at = now - (int(idle) if idle.isascii() and idle.isdecimal() and len(idle) < 10 else 0)
        if active_at > noted + NOTING_SECONDS or "active_at" not in session:
            session["active_at"] = active_at
        return user, None


class BearerToken(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        found = super().authenticate(request)
        if found and found[1].is_for_metrics and request.path != "/api/metrics":
            raise AuthenticationFailed("This token serves only for metrics.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        valid = ApiToken.objects.filter(expires_at__gt=(now := timezone.now()), user__is_active=True)
        token = valid.select_related("user__center").filter(token_hash=hash_of(key)).first()
        if token is None or token.user.must_set_up_second_factor:
            raise AuthenticationFailed("The token is wrong, expired or revoked, or its owner lacks a second factor.")
        if token.used_at is None or now - token.used_at > timedelta(seconds=NOTING_SECONDS):
            ApiToken.objects.filter(pk=token.pk).update(used_at=now)
        return token.user, token


class ActiveSessionScheme(OpenApiAuthenticationExtension):
    target_class, name = ActiveSession, "cookieAuth"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}
