"""Turning a question about a call into judgment rows: consent, then disclosure, then the cache."""

import hashlib
from datetime import timedelta

from django.utils import timezone

from policies.actions.judgments.reuse import cached_judgment
from policies.background import queue
from policies.engine.disclosure import disclose
from policies.engine.json_values import JsonObject, canonical
from policies.engine.questions import Questions
from policies.judges import systemone
from policies.models import Call, Judgment
from policies.models.judgments import Purpose
from policies.reports.consent import consent_status

RUN_JUDGMENT = "policies.run_judgment"
NO_CONSENT = "This person has not consented to the disclosure, so nothing was sent."

# Work that no task has claimed by then is offered again. A second offer is harmless.
_TIME_TO_CLAIM = timedelta(seconds=3)


def plan_judgments(
    call: Call, purpose: Purpose, state: JsonObject, questions: Questions
) -> list[Judgment]:
    """Unsaved judgments, already finished where there is no consent or the cache has answers."""
    policy = call.policy
    judges = consent_status(call.member, policy).judges
    if purpose != "gate":
        judges = [item for item in judges if item.role == "primary"]
    judgments = []
    for item in judges:
        judgment = Judgment(
            call=call,
            judge=item.judge,
            role=item.role,
            purpose=purpose,
            consent=item.consent,
            destination=item.judge.url,
            lost_at=timezone.now() + _TIME_TO_CLAIM,
        )
        judgments.append(judgment)
        if item.consent is None:
            judgment.give_up("no_consent", NO_CONSENT)
            continue
        disclosed = disclose(policy.disclosure, state)
        payload = systemone.request_payload(item.judge.model, disclosed.state, questions)
        judgment.shortened = disclosed.shortened
        request = canonical([str(item.judge.pk), item.judge.url, payload])
        judgment.cache_key = hashlib.sha256(request).hexdigest()
        if earlier := cached_judgment(judgment.cache_key, policy.cache_seconds):
            judgment.take_answers(earlier.answers, earlier.model, cached=True)
        else:
            judgment.payload = payload
    return judgments


def save_and_start(judgments: list[Judgment]) -> None:
    """Call this inside a transaction. A judgment that a caller waits for is left to that caller."""
    for judgment in judgments:
        judgment.save(force_insert=True)
        if judgment.status == "pending" and judgment.deadline_at is None:
            queue.start_after_commit(RUN_JUDGMENT, str(judgment.pk))
