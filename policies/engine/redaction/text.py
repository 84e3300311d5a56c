from dataclasses import dataclass

from policies.engine.redaction.found import Secret
from policies.engine.redaction.named_values import named_values
from policies.engine.redaction.scanner import vendor_keys
from policies.engine.redaction.shapes import known_shapes

MARKER = "[redacted]"
_SHORTEST_WITH_SECRET = len("pwd=ab")
_MAX_KINDS = 5


@dataclass(frozen=True, slots=True)
class Leak:
    redacted: str
    # 0 when nothing was found.
    strength: float
    kinds: tuple[str, ...]


def redact_text(text: str, *, is_command: bool = False) -> str:
    """In a command, an unquoted value ends at `;`, `|` or `&`, so the next command stays seen."""
    return _without(text, _secrets_in(text, is_command))


def find_leak(text: str) -> Leak:
    secrets = _secrets_in(text, is_command=False)
    strength = max((secret.strength for secret in secrets), default=0)
    kinds = dict.fromkeys(secret.kind for secret in secrets if secret.strength == strength)
    return Leak(_without(text, secrets), strength, tuple(kinds)[:_MAX_KINDS])


def _secrets_in(text: str, is_command: bool) -> list[Secret]:
    """In order, with those that overlap joined under the kind of the surest."""
    if len(text) < _SHORTEST_WITH_SECRET:
        return []
    # One byte for each character, so that the scanner's offsets are ours. Without NULs, it cannot
    # take the text for UTF-16.
    plain = text.encode("ascii", "replace").decode().replace("\0", "\n")
    found = [*known_shapes(plain), *vendor_keys(plain), *named_values(plain, is_command=is_command)]
    joined: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if joined and secret.start <= (last := joined[-1]).end:
            surest = secret if secret.strength > last.strength else last
            joined[-1] = surest._replace(start=last.start, end=max(last.end, secret.end))
        else:
            joined.append(secret)
    return joined


def _without(text: str, secrets: list[Secret]) -> str:
    starts = [0, *(secret.end for secret in secrets)]
    ends = [*(secret.start for secret in secrets), len(text)]
    return MARKER.join(text[start:end] for start, end in zip(starts, ends, strict=True))
