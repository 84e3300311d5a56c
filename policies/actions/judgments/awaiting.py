"""The caller's side of a judgment. The web process owns the deadline, whatever the task does."""

from contextlib import ExitStack
from datetime import datetime, timedelta

from django.utils import timezone

from policies.actions.judgments.planning import RUN_JUDGMENT
from policies.actions.settling import settle_call
from policies.background import queue
from policies.background.waiting import expecting, place_to_wait
from policies.engine.words import UnavailableReason
from policies.models import Judgment
from policies.models.transactions import release_connection, writing


def claim_a_wait(judgment: Judgment, stack: ExitStack, received_at: datetime) -> None:
    """Mark an unsaved judgment as waited for, or give it up if too many callers wait already."""
    if stack.enter_context(place_to_wait(judgment.member.team_id)):
        judgment.deadline_at = received_at + timedelta(milliseconds=judgment.policy.deadline_ms)
    else:
        judgment.payload = None
        judgment.give_up("overload", "Too many callers were waiting for a judge already.")


def await_judgment(judgment: Judgment) -> None:
    """Start a committed judgment, and return by its deadline with its call settled."""
    assert judgment.deadline_at is not None
    release_connection()
    with expecting(judgment.pk) as finished:
        queue.start_waited(RUN_JUDGMENT, str(judgment.pk), if_unsent=finished.set)
        woken = finished.wait((judgment.deadline_at - timezone.now()).total_seconds())

    unfinished = Judgment.objects.filter(pk=judgment.pk, status="pending")
    if woken and not unfinished.exists():
        return
    reason: UnavailableReason = "error" if woken else "deadline"
    with writing():
        unfinished.filter(lease=None).update(
            status="unavailable",
            unavailable_reason=reason,
            detail="Redis did not take the task." if woken else "No worker took the task in time.",
            finished_at=timezone.now(),
            payload=None,
        )
        if judgment.call_id and judgment.decides:
            settle_call(judgment.call_id, reason)
