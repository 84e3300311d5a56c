"""Redacting parsed JSON, where a value's key or neighbour can be what gives it away."""

from typing import Any

from policies.engine.json_values import JsonObject
from policies.engine.redaction.names import is_secret_name, strength_of
from policies.engine.redaction.text import MARKER, redact_text

_HEADER_SCHEMES = ("bearer ", "basic ", "token ")


def redact_json(value: Any, name: str = "") -> Any:
    """`name` is the key or flag that the value stands under."""
    if isinstance(value, dict):
        return _redact_object(value)
    if isinstance(value, list):
        return _redact_list(value, name)
    if isinstance(value, str):
        return (
            MARKER if _is_secret(name, value) else redact_text(value, is_command=name == "command")
        )
    is_number = isinstance(value, int) and not isinstance(value, bool)
    return MARKER if is_number and _is_secret(name, str(value)) else value


def _redact_object(document: JsonObject) -> JsonObject:
    # Headers and environments often come as [{"name": "API_KEY", "value": "…"}].
    label = document.get("name") or document.get("key")
    redacted = {}
    for position, (key, value) in enumerate(document.items()):
        name = label if key == "value" and isinstance(label, str) else key
        shown_key = redact_text(key)
        if shown_key != key and (shown_key in redacted or shown_key in document):
            shown_key += f" {position}"
        redacted[shown_key] = redact_json(value, name)
    return redacted


def _redact_list(items: list[Any], name: str) -> list[Any]:
    redacted, flag = [], ""
    for item in items:
        redacted.append(redact_json(item, flag or name))
        is_flag = isinstance(item, str) and item.startswith("--") and "=" not in item
        flag = item if is_flag else ""
    return redacted


def _is_secret(name: str, value: str) -> bool:
    if not name or not is_secret_name(name):
        return False
    if value.lower().startswith(_HEADER_SCHEMES):
        value = value.partition(" ")[2]
    return strength_of(name, value) > 0
