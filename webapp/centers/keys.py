"""How secrets are kept in the database."""

import base64
import hashlib

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def hash_of(token: str) -> str:
    """For a random token, which needs no salt."""
    return hashlib.sha256(token.encode()).hexdigest()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac(__name__, "", algorithm="sha256").digest()))


def sealed(secret: str) -> str:
    """For one that Lamina must read again. The key lies in LAMINA_HOME, so a copy of the database does not tell it."""
    return _cipher().encrypt(secret.encode()).decode()


def unsealed(stored: str) -> str:
    return _cipher().decrypt(stored).decode()
