"""API tokens. Each acts as its owner, and only its hash is kept."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.keys import hash_of
from webapp.centers.models import ApiToken, User

MOST_DAYS, MOST_TOKENS = 366, 20


@transaction.atomic
def issue(user: User, name: str, days: int, is_for_metrics: bool) -> str:
    if user.tokens.count() >= MOST_TOKENS:
        raise InvalidInput(f"You may have {MOST_TOKENS} tokens. Revoke one first.")
    secret, expires_at = f"lamina_{secrets.token_urlsafe(32)}", timezone.now() + timedelta(days)
    token = user.tokens.create(
        name=name, token_hash=hash_of(secret), expires_at=expires_at, is_for_metrics=is_for_metrics
    )
    record(user, "token issued", token=token.pk, days=days)
    return secret


@transaction.atomic
def revoke(actor: User, tokens: QuerySet[ApiToken]) -> None:
    for token in tokens.select_related("user"):
        record(actor, "token revoked", token=token.pk, person=token.user_id, center=token.user.center_id)
        token.delete()
