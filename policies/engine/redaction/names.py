"""Which names announce a secret, and which values after such a name really are one."""

import re

from policies.engine.redaction.found import LIKELY, POSSIBLE

# How a name ends. `author`, `max_tokens` and `token_file` do not end this way.
SECRET_NAME = (
    r"(?:pass(?:w(?:or)?d|[_-]?phrase)|(?:[_.-]|ssh|db)(?:pass|pwd?)|\bpwd|secret|token"
    r"|(?:api|secret|private|access|signing|encryption|master|license|account|auth|client|app"
    r"|service|session|subscription|admin|role)[_.-]?key|credentials?|(?:\b|_)auth)"
    r"(?:[_-]?\d{1,2}|[_-](?:prod|production|staging|dev|test|live|old|new|value|base|data|b64))?"
)
_SECRET_NAME = re.compile(rf"(?:{SECRET_NAME}|authorization|cookie|^pass)$", re.IGNORECASE)
_LONGEST_NAME = 100
# Paging cursors, and the pieces that a tokenizer or parser deals in.
_NOT_A_CREDENTIAL = re.compile(
    r"(?:page|next|continuation|idempotency|cancell?ation|[be]os|pad|unk|sep|cls|mask)[_-]?token$",
    re.IGNORECASE,
)

_STAND_IN = re.compile(
    r"""\\?\$(?:[{(]|(?:env:)?[A-Za-z_]\w*(?:$|[:/.\s-])|\d$) | \{\{ | \{[\w.\[\]'"]*\}$ | \#\{
    | %\w+%$ | %(?:\(\w+\))?[sr] | <[^>]*>$ | \[\w+\]+$ | \[redacted\] | [*x.?_-]+$ | your[_ -]""",
    re.IGNORECASE | re.VERBOSE,
)
_KEYWORD = re.compile(
    r"none|null|nil|undefined|true|false|yes|no|on|off|str|string|bytes|int|bool|boolean|any"
    r"|required|optional|await|new|not|lambda|function|self|this|include|omit|same-origin"
    r"|read|write|bearer|basic|token|\d{1,3}|[|>]-?",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:~|\.{1,2})/|/(?:[\w.-]+/)*[a-z_.-]+(?:/|$)|[\w-]+\.(?:json|ya?ml|txt|pem)$")
_WORDS = re.compile(r"[A-Za-z_ .:/-]*")
_IDENTIFIER = re.compile(r"[&*!]?[A-Za-z_][A-Za-z_]*\d?(?:(?:\??\.|->|::)[A-Za-z_]\w*)*:?")
_NAMES_A_SECRET = re.compile(r"pass|pwd?|secret|token|key|cred|auth|[.>:]", re.IGNORECASE)
_CASE_CHANGE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]")


def is_secret_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(_SECRET_NAME.search(name))


def kind_of(name: str) -> str:
    name = name.lower()
    if "pass" in name or "pw" in name:
        return "password"
    return "token" if "token" in name else "key" if "key" in name else "credential"


def strength_of(name: str, value: str, *, may_be_code: bool = False) -> float:
    """0 for what only stands for a secret: a reference, a placeholder, a path or a variable."""
    if not value.strip() or _STAND_IN.match(value) or _KEYWORD.fullmatch(value):
        return 0
    if _NOT_A_CREDENTIAL.search(name) or _PATH.match(value):
        return 0
    if _looks_random(value):
        return LIKELY
    is_password = kind_of(name) == "password"
    if may_be_code and _IDENTIFIER.fullmatch(value):
        return POSSIBLE if is_password and not _NAMES_A_SECRET.search(value) else 0
    if not _WORDS.fullmatch(value) and len(value) >= (6 if is_password else 8) and " " not in value:
        return LIKELY
    # People choose words as passwords. Test fixtures do too, so this is not called a leak.
    return POSSIBLE if is_password or name.isupper() or len(value) >= 12 else 0


def _looks_random(value: str) -> bool:
    """Random letters change case about three times in eight; camelCase does so far less."""
    return (
        len(value) >= 16 and " " not in value and len(_CASE_CHANGE.findall(value)) * 4 > len(value)
    )
