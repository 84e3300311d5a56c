"""A team's live calls over a period. Each figure counts what its filter on the call list finds."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal, get_args

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Trunc, TruncDate
from django.utils import timezone

from policies.engine.words import Verdict
from policies.models import Call
from policies.reports.call_search import KINDS, Filters

_TOP_REASONS = 8


class Period(Filters):
    days: Literal["1", "7", "30", "90"] = "7"

    @property
    def step(self) -> timedelta:
        return timedelta(hours=1) if self.days == "1" else timedelta(days=1)

    def starts(self) -> list[datetime]:
        """Of each whole UTC day or hour, up to the present one."""
        now = timezone.now()
        hourly = self.days == "1"
        last = datetime.combine(now.date(), time(now.hour if hourly else 0), UTC)
        return [
            last - back * self.step for back in reversed(range(24 if hourly else int(self.days)))
        ]


@dataclass(frozen=True)
class Bucket:
    since: datetime
    until: datetime
    verdicts: dict[Verdict, int]


@dataclass(frozen=True)
class Developer:
    email: str
    calls: int
    active_days: int
    interrupted: int
    would_interrupt: int


@dataclass(frozen=True)
class Overview:
    since: datetime
    calls: int
    verdicts: dict[Verdict, int]
    buckets: list[Bucket]
    developers: list[Developer]
    # For each developer and day on which their agents made a call.
    interruptions_per_day: float | None
    would_interrupt_per_day: float | None
    unavailable: dict[str, int]
    top_reasons: dict[str, int]
    leaks: int


def overview_of(calls: QuerySet[Call], period: Period) -> Overview:
    starts = period.starts()
    calls = calls.filter(origin="live", occurred_at__gte=starts[0])
    buckets = _buckets(calls, starts, period)
    verdicts = {v: sum(bucket.verdicts[v] for bucket in buckets) for v in get_args(Verdict)}
    developers = _developers(calls)
    days = sum(developer.active_days for developer in developers)
    return Overview(
        since=starts[0],
        calls=sum(verdicts.values()),
        verdicts=verdicts,
        buckets=buckets,
        developers=developers,
        interruptions_per_day=sum(d.interrupted for d in developers) / days if days else None,
        would_interrupt_per_day=sum(d.would_interrupt for d in developers) / days if days else None,
        unavailable=dict(_tally(calls.filter(verdict="unavailable"), "unavailable_reason")),
        top_reasons=dict(_tally(calls.filter(verdict="flagged"), "reason")[:_TOP_REASONS]),
        leaks=calls.filter(KINDS["leaked"]).count(),
    )


def _buckets(calls: QuerySet[Call], starts: list[datetime], period: Period) -> list[Bucket]:
    start = Trunc("occurred_at", "hour" if period.days == "1" else "day")
    rows = calls.annotate(start=start).values_list("start", "verdict").annotate(Count("pk"))
    counts = {(start, verdict): count for start, verdict, count in rows}
    return [
        Bucket(
            since,
            since + period.step - timedelta(microseconds=1),
            {verdict: counts.get((since, verdict), 0) for verdict in get_args(Verdict)},
        )
        for since in starts
    ]


def _developers(calls: QuerySet[Call]) -> list[Developer]:
    def counting(only: Q) -> Count:
        return Count("pk", filter=only)

    rows = calls.values_list("member__user__email").annotate(
        total=Count("pk"),
        active_days=Count(TruncDate("occurred_at"), distinct=True),
        interrupted=counting(KINDS["interrupted"]),
        would_interrupt=counting(KINDS["would_interrupt"]),
    )
    return [Developer(*row) for row in rows.order_by("-would_interrupt", "member__user__email")]


def _tally(calls: QuerySet[Call], column: str) -> QuerySet[Call, tuple[Any, ...]]:
    return calls.values_list(column).annotate(total=Count("pk")).order_by("-total", column)
