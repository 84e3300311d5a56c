"""The hash chain, and the signed checkpoints that pin it."""

import hashlib
from collections.abc import Collection
from typing import Annotated, Any, Self

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import Field

from policies.engine.json_values import JsonObject
from policies.engine.validation import Document

FIRST_HASH = "0" * 64
# The server writes this entry when the history in its database is not the one that it signed.
CHAIN_BROKEN = "audit.chain_broken"
CONTENT_PURGED = "content.purged"

Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def entry_hash(previous: str, entry: JsonObject) -> str:
    """`entry` is without its own hash."""
    return hashlib.sha256(_framed("entry", entry) + bytes.fromhex(previous)).hexdigest()


def content_digest(salt: str, text: str) -> str:
    """The salt is purged with the content, after which no guess can be checked against this."""
    return hashlib.sha256(f"jevweb-content\n{salt}\n{text}".encode()).hexdigest()


def policy_digest(document: JsonObject) -> str:
    return hashlib.sha256(_framed("policy", document)).hexdigest()


class Signer:
    def __init__(self, secret: str) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(secret.encode()).digest())
        self.public_key = self._key.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._key.sign(message).hex()


class Signed(Document):
    key: Hex32
    signature: str

    @classmethod
    def signed_by(cls, signer: Signer, **fields: Any) -> Self:
        unsigned = cls(key=signer.public_key, signature="", **fields)
        return unsigned.model_copy(update={"signature": signer.sign(unsigned._message())})

    def is_signed_by(self, keys: Collection[str]) -> bool:
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.key))
            key.verify(bytes.fromhex(self.signature), self._message())
        except (InvalidSignature, ValueError):
            return False
        return self.key in keys

    def _message(self) -> bytes:
        return _framed(type(self).__name__.lower(), self.model_dump(exclude={"signature"}))


class Checkpoint(Signed):
    """The server's word that a team's first `size` entries end in `hash`."""

    team: str
    size: int = Field(ge=1)
    hash: Hex32
    signed_at: str


class Manifest(Signed):
    format: int
    team: str
    team_name: str
    created_at: str
    since: str | None
    until: str | None
    # The bundle holds the entries after the first of these, up to and including the second.
    after: int = Field(ge=0)
    through: int = Field(ge=0)
    with_content: bool
    # Keys that this server signed with before.
    earlier_keys: list[Hex32]
    # The SHA-256 of each file but the entries and checkpoints, which vouch for themselves.
    files: dict[str, Hex32]


def _framed(kind: str, value: JsonObject) -> bytes:
    return f"jevweb-{kind}\n".encode() + rfc8785.dumps(value)
