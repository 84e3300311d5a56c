"""What comes back from one request to an outside judge."""

from dataclasses import dataclass

from policies.engine.questions import Answers
from policies.engine.words import UnavailableReason


@dataclass(frozen=True, slots=True)
class Usage:
    """None means not reported, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(frozen=True, slots=True)
class Answered:
    answers: Answers
    model: str | None
    usage: Usage


@dataclass(frozen=True, slots=True)
class Failed:
    reason: UnavailableReason
    detail: str
    retryable: bool = False
    status: int | None = None
    retry_after_seconds: float | None = None
    # Set when the judge may have charged for the request all the same.
    usage: Usage | None = None
