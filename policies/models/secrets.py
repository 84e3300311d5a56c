"""Secrets in the database: a digest if it is only ever compared, ciphertext if it is needed."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet
from django.conf import settings


def new_secret(kind: str) -> str:
    return f"jvw_{kind}_{secrets.token_urlsafe(32)}"


def digest_of(secret: str) -> str:
    """Unkeyed: the secret is 256 random bits, and rotating a key must not revoke every token."""
    return hashlib.sha256(secret.encode()).hexdigest()


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def decrypt(ciphertext: str) -> str:
    """Raises `cryptography.fernet.InvalidToken` under another key."""
    return _cipher().decrypt(ciphertext).decode() if ciphertext else ""


def _cipher() -> Fernet:
    key = hashlib.sha256(settings.JEVWEB_ENCRYPTION_KEY.encode()).digest()
    return Fernet(base64.urlsafe_b64encode(key))
