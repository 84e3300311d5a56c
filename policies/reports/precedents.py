"""Earlier picks on questions like these. A precedent never carries its evidence."""

import re
from dataclasses import dataclass
from functools import cache
from uuid import UUID

from policies.engine.json_values import JsonObject
from policies.engine.questions import described_outcomes
from policies.models import Consent, Inquiry, Membership
from policies.reports.consent import JudgeConsent

_SEARCHED = 200
_SHOWN = 3
_ALIKE_FROM = 0.5


@dataclass(frozen=True)
class Precedent:
    question: str
    answer: str
    note: str | None


def precedents_for(
    inquiry: Inquiry, *, consented_to: JudgeConsent | None = None
) -> list[Precedent]:
    @cache
    def may_go(member_id: UUID) -> bool:
        if consented_to is None:
            return True
        member = Membership(pk=member_id)
        return bool(Consent.covering(member, consented_to.judge, consented_to.disclosure))

    wanted = [_words(text) for text in map(_wording, inquiry.questions.values()) if text]
    answered = Inquiry.objects.filter(
        team=inquiry.team_id, answered_by__isnull=False, purged_at=None
    )
    found = []
    for earlier in (
        answered.exclude(pk=inquiry.pk).defer("state").order_by("-created_at")[:_SEARCHED]
    ):
        for name, pick in earlier.picks.items():
            question = earlier.questions[name]
            words = _words(text := _wording(question))
            alike = max(
                (len(words & each) / (len(words | each) or 1) for each in wanted), default=0
            )
            if (
                alike >= _ALIKE_FROM
                and may_go(earlier.member_id)
                and may_go(earlier.answered_by_id)
            ):
                found.append(
                    (alike, Precedent(text, _answer(question, pick), earlier.note or None))
                )
    return [precedent for _, precedent in sorted(found, key=lambda pair: -pair[0])[:_SHOWN]]


def _wording(question: JsonObject) -> str:
    """Blank for structured instructions, which can hold an item of the evidence."""
    instructions = question.get("instructions")
    return instructions if isinstance(instructions, str) else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _answer(question: JsonObject, pick: str) -> str:
    if question["type"] == "noul":
        return "yes" if pick == "true" else "no"
    return str(described_outcomes(question)[pick]) if question["type"] == "score" else pick
