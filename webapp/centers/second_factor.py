"""Time-based codes from an authenticator app (RFC 6238)."""

import base64
import hmac
import secrets
import time

import qrcode
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.db import transaction
from qrcode.image.svg import SvgPathFillImage

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.keys import sealed, unsealed
from webapp.centers.models import User

PERIOD_SECONDS, DIGITS = 30, 6
WRONG = "The code is wrong, or has been used. Wait for the next one."


def new_key() -> str:
    return base64.b32encode(secrets.token_bytes(20)).decode()


def _totp(key: str) -> TOTP:
    return TOTP(base64.b32decode(key), DIGITS, SHA1(), PERIOD_SECONDS)


def qr_code(key: str, user: User) -> str:
    """As a data URL."""
    picture = qrcode.make(_totp(key).get_provisioning_uri(user.username, "Lamina"), image_factory=SvgPathFillImage)
    return "data:image/svg+xml;base64," + base64.b64encode(picture.to_string()).decode()


def _period_of(typed: str, key: str) -> int:
    """A phone's clock may be a period off."""
    now, code = int(time.time() // PERIOD_SECONDS), "".join(typed.split()).encode()
    for period in (now, now - 1, now + 1):
        if hmac.compare_digest(_totp(key).generate(period * PERIOD_SECONDS), code):
            return period
    raise InvalidInput(WRONG)


def use_code(user: User, code: str) -> None:
    period = _period_of(code, unsealed(user.totp_key))
    if not User.objects.filter(pk=user.pk, totp_period__lt=period).update(totp_period=period):
        raise InvalidInput(WRONG)


@transaction.atomic
def set_up(user: User, key: str, code: str) -> None:
    user.totp_key, user.totp_period = sealed(key), _period_of(code, key)
    user.save(update_fields=["totp_key", "totp_period"])
    record(user, "second factor set up")


@transaction.atomic
def remove(actor: User | None, user: User) -> None:
    User.objects.filter(pk=user.pk).update(totp_key="")
    record(actor, "second factor removed", person=user.pk, center=user.center_id)
