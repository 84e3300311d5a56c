"""Removing content: when it is old, or when a lead says so. Decisions and labels stay."""

from datetime import datetime, timedelta
from typing import Literal

from django.db.models import Q, QuerySet
from django.utils import timezone

from policies.access import Actor
from policies.actions import audit
from policies.actions.settling import settle_call
from policies.engine.audit.chain import CONTENT_PURGED
from policies.engine.purging import purged_inspection, purged_reasons
from policies.models import (
    Call,
    Evaluation,
    EvaluationCase,
    Inquiry,
    Judgment,
    Membership,
    OutputCheck,
    Team,
)
from policies.models.policy_versions import current_policy
from policies.models.transactions import flush_log, writing

# On SQLite every decision waits for a batch, so it is kept short.
_BATCH = 50


def purge_expired() -> None:
    for team in Team.objects.all():
        cutoff = timezone.now() - timedelta(days=current_policy(team).retention_days)
        calls = team.calls.filter(occurred_at__lt=cutoff)
        questions = Judgment.objects.filter(member__team=team, created_at__lt=cutoff)
        _purge_questions(
            team.inquiries.filter(created_at__lt=cutoff),
            team.evaluations.filter(created_at__lt=cutoff),
        )
        _purge(team, calls, questions, "retention", None)


def erase_call(call: Call, *, actor: Actor) -> int:
    return _purge(
        actor.team, Call.objects.filter(pk=call.pk), Judgment.objects.none(), "erased", actor
    )


def erase_member(member: Membership, *, actor: Actor) -> int:
    """The number of calls erased. What their agents send from now on is stored as usual."""
    now = timezone.now()
    calls, questions = (
        member.calls.filter(created_at__lte=now),
        member.judgments.filter(created_at__lte=now),
    )
    with writing():
        audit.record("member.erased", member.pk, actor=actor, email=member.user.email)
    _purge_questions(member.inquiries.all(), actor.team.evaluations.filter(author=member))
    return _purge(actor.team, calls, questions, "erased", actor)


def _purge_questions(inquiries: QuerySet[Inquiry], evaluations: QuerySet[Evaluation]) -> None:
    """Their judgments go with the other free-form ones."""
    inquiries, evaluations, now = (
        inquiries.filter(purged_at=None),
        evaluations.filter(purged_at=None),
        timezone.now(),
    )
    if not (inquiries.exists() or evaluations.exists()):
        return
    with writing():
        inquiries.filter(finished_at=None).update(status="withdrawn", finished_at=now)
        inquiries.update(state=None, questions={}, plan=None, picks={}, note="", purged_at=now)
        evaluations.filter(status="running").update(status="cancelled")
        EvaluationCase.objects.filter(evaluation__in=evaluations).update(state=None, detail="")
        evaluations.update(purged_at=now)


def _purge(
    team: Team,
    calls: QuerySet[Call],
    judgments: QuerySet[Judgment],
    why: Literal["retention", "erased"],
    actor: Actor | None,
) -> int:
    calls, questions = calls.filter(purged_at=None), judgments.filter(call=None, purged_at=None)
    purged = batches = 0
    while True:
        call_ids = list(calls.values_list("pk", flat=True)[:_BATCH])
        question_ids = list(questions.values_list("pk", flat=True)[:_BATCH])
        if not call_ids and not question_ids:
            break
        with writing():
            # The lock keeps a checkpoint from falling between the purge and its entry.
            team.lock()
            now = timezone.now()
            _purge_judgments(
                Judgment.objects.filter(Q(call__in=call_ids) | Q(pk__in=question_ids)), now
            )
            _purge_calls(Call.objects.filter(pk__in=call_ids), now)
            details = {
                "why": why,
                "calls": list(map(str, call_ids)),
                "questions": len(question_ids),
            }
            if actor:
                audit.record(CONTENT_PURGED, team.pk, actor=actor, **details)
            else:
                audit.record_for_site(CONTENT_PURGED, team.pk, team=team, user=None, **details)
        purged, batches = purged + len(call_ids), batches + 1
    if actor and batches:
        flush_log()
    return purged


def _purge_judgments(judgments: QuerySet[Judgment], now: datetime) -> None:
    judgments.filter(status="pending").update(
        status="unavailable", unavailable_reason="no_consent", finished_at=now
    )
    # Answers to free-form questions name the caller's own options.
    judgments.filter(call=None).update(answers=None)
    judgments.update(payload=None, questions=None, cache_key="", detail="", purged_at=now)


def _purge_calls(calls: QuerySet[Call], now: datetime) -> None:
    for call_id in calls.filter(verdict="pending").values_list("pk", flat=True):
        settle_call(call_id, "no_consent")
    for call in calls.select_for_update(no_key=True).only("reason", "reasons", "inspection"):
        call.reasons, call.inspection = (
            purged_reasons(call.reasons),
            purged_inspection(call.inspection),
        )
        call.reason = call.reason and call.reasons[0]["text"]
        call.content, call.summary, call.salt, call.notices, call.purged_at = {}, "", "", [], now
        call.save(
            update_fields=[
                "reason",
                "reasons",
                "inspection",
                "content",
                "summary",
                "salt",
                "notices",
                "purged_at",
            ]
        )
    OutputCheck.objects.filter(call__in=calls).update(output="")
