"""Removing secrets from whatever is stored, logged or sent to a judge."""

from policies.engine.redaction.documents import redact_json
from policies.engine.redaction.scanner import warm_up
from policies.engine.redaction.text import MARKER, Leak, find_leak, redact_text

__all__ = ["MARKER", "Leak", "find_leak", "redact_json", "redact_text", "warm_up"]
