"""What a gate's verdicts depend on. Labels are evidence only for the basis that they tested."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from policies.engine.policy import Policy
from policies.models import Call, Team
from policies.models.policy_versions import policy_at
from policies.reports.consent import judges_by_role

EVIDENCE_DAYS = 90


@dataclass(frozen=True)
class Basis:
    judge: str | None
    model: str | None
    # When the judge or the model behind it last changed.
    since: datetime | None
    thresholds: dict[str, float]
    pack: str | None = None

    def change_from(self, earlier: "Basis") -> str | None:
        if self.judge != earlier.judge:
            return "the primary judge has changed"
        if self.pack != earlier.pack:
            return "the wording of the gate's questions has changed"
        if self.since != earlier.since:
            return f"the model behind {self.judge} has changed"
        return "the thresholds have changed" if self.thresholds != earlier.thresholds else None


def current_basis(team: Team, policy: Policy) -> Basis:
    judge = judges_by_role(team, policy).get("primary")
    if judge is None:
        return Basis(None, None, None, _thresholds(policy))
    model = judge.answering_model or judge.model
    return Basis(judge.name, model, judge.unchanged_since, _thresholds(policy), policy.gate.pack)


def recent(calls: QuerySet[Call]) -> QuerySet[Call]:
    return calls.filter(occurred_at__gte=timezone.now() - timedelta(days=EVIDENCE_DAYS))


def calls_of_judge(basis: Basis, team: Team, calls: QuerySet[Call]) -> QuerySet[Call]:
    """The recent ones that this judge, model and wording decided, under any thresholds."""
    versions = [
        n
        for n, policy in _versions(team)
        if policy.judges.primary == basis.judge
        and (not basis.judge or policy.gate.pack == basis.pack)
    ]
    calls = recent(calls).filter(policy_version__in=versions)
    return calls.filter(created_at__gte=basis.since) if basis.since else calls


def calls_under(basis: Basis, team: Team, calls: QuerySet[Call]) -> QuerySet[Call]:
    """The ones that count toward readiness."""
    versions = [n for n, policy in _versions(team) if _thresholds(policy) == basis.thresholds]
    return calls_of_judge(basis, team, calls).filter(origin="live", policy_version__in=versions)


def _thresholds(policy: Policy) -> dict[str, float]:
    gate = policy.gate
    return gate.thresholds.model_dump() | {"impact_min_confidence": gate.impact_min_confidence}


def _versions(team: Team) -> list[tuple[int, Policy]]:
    """Those in force at some time in the last `EVIDENCE_DAYS`."""
    older = team.policy_versions.filter(
        created_at__lt=timezone.now() - timedelta(days=EVIDENCE_DAYS)
    )
    numbers = range(max(older.count(), 1), team.policy_version + 1)
    return [(number, policy_at(team.pk, number)) for number in numbers]
