"""Deciding stored calls again under another policy, from stored answers alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal, NamedTuple, TypeAlias

from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from policies.engine.decision import Decision, PrimaryReply, decide
from policies.engine.errors import UnanalysableError
from policies.engine.inspection import Inspection, MatchedRule
from policies.engine.policy import Policy
from policies.engine.rules import Rule
from policies.engine.shell import parse_call
from policies.engine.words import Action, strictest
from policies.models import Call, Judgment, Team
from policies.models.policy_versions import current_policy

REPLAY_DAYS = 30
MAX_REPLAYED = 5000
_MAX_EXAMPLES = 25

Doubt: TypeAlias = Literal["redacted", "no_answer", "other_terms"]


class Replayed(NamedTuple):
    decision: Decision
    # Why this may not be what would have happened.
    doubt: Doubt | None


@dataclass(frozen=True)
class Changed:
    call: Call
    before: Decision
    after: Decision
    exact: bool


@dataclass
class Direction:
    count: int = 0
    # The newest of each distinct command or path.
    examples: list[Changed] = field(default_factory=list)

    def add(self, changed: Changed) -> None:
        self.count += 1
        shown = (example.call.summary for example in self.examples)
        if len(self.examples) < _MAX_EXAMPLES and changed.call.summary not in shown:
            self.examples.append(changed)


@dataclass
class Replay:
    days: int = REPLAY_DAYS
    replayed: int = 0
    # Calls of the period beyond `MAX_REPLAYED`.
    left_out: int = 0
    interruptions_before: int = 0
    interruptions_after: int = 0
    stricter: Direction = field(default_factory=Direction)
    looser: Direction = field(default_factory=Direction)
    doubts: Counter[Doubt] = field(default_factory=Counter)

    @property
    def inexact(self) -> int:
        return self.doubts.total()


class Replayer:
    """Replays calls under one policy. Each call keeps its own time, person and repository."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._rules = {rule.id: rule for rule in policy.rules}
        self._unchanged_since: dict[int, set[str]] = {}

    def replay(self, call: Call) -> Replayed:
        policy = self._policy
        inspection, doubt = self._inspect(call)
        mode = policy.mode_for(call.member.user.email)
        decision = decide(policy, inspection, None, mode=mode, can_ask=call.can_ask)
        if decision.verdict == "pending":
            reply, reply_doubt = self._stored_reply(call)
            decision = decide(policy, inspection, reply, mode=mode, can_ask=call.can_ask)
            doubt = doubt or reply_doubt
        return Replayed(decision, doubt)

    def _inspect(self, call: Call) -> tuple[Inspection, Doubt | None]:
        stored, unchanged = call.read_inspection(), self._unchanged_rules(call)
        kept = [
            self._rules[rule.id]
            for rule in stored.rules
            if rule.source == "rule" and rule.id in unchanged
        ]
        doubt: Doubt | None = None
        if len(unchanged) == len(self._rules) == len(call.policy.rules):
            matched = kept
        elif call.redacted:
            # The stored matches saw the text that redaction has since removed.
            objecting = [rule for rule in kept if rule.action != "allow"]
            again = self._match(call)
            matched = objecting + [
                rule for rule in again if rule.action == "allow" or rule.id not in unchanged
            ]
            doubt = "redacted"
        else:
            matched = self._match(call)
        of_project = [rule for rule in stored.rules if rule.source == "project_rule"]
        return replace(stored, rules=(*map(MatchedRule.of_team, matched), *of_project)), doubt

    def _unchanged_rules(self, call: Call) -> set[str]:
        if call.policy_version not in self._unchanged_since:
            self._unchanged_since[call.policy_version] = {
                then.id
                for then in call.policy.rules
                if (now := self._rules.get(then.id)) and now.conditions == then.conditions
            }
        return self._unchanged_since[call.policy_version]

    def _match(self, call: Call) -> list[Rule]:
        if not self._rules:
            return []
        tool_call = call.read_tool_call()
        try:
            script = parse_call(tool_call) if call.tool == "bash" else None
        except UnanalysableError:
            script = None
        return self._policy.rule_set.matching(tool_call, script, call.created_at)

    def _stored_reply(self, call: Call) -> tuple[PrimaryReply, Doubt | None]:
        """A challenger's answers serve too, which is how a lead previews promoting it."""
        policy, then = self._policy, call.policy
        for judgment in call.judgments.all():
            if judgment.judge.name == policy.judges.primary and judgment.reply is not None:
                same_terms = (policy.disclosure, policy.gate.pack) == (
                    then.disclosure,
                    then.gate.pack,
                ) and (
                    isinstance(judgment.reply, dict)
                    or (policy.deadline_ms, policy.budget) == (then.deadline_ms, then.budget)
                )
                return judgment.reply, None if same_terms else "other_terms"
        return None, "no_answer"


def replayable(calls: QuerySet[Call]) -> Iterator[Call]:
    answers = Judgment.objects.filter(purpose="gate").select_related("judge").defer("payload")
    with_answers = calls.select_related("member__user").prefetch_related(
        Prefetch("judgments", answers)
    )
    return with_answers.iterator(chunk_size=200)


def replay_draft(team: Team, draft: Policy) -> Replay:
    """Against the policy in force rather than history, so that each change is the draft's doing."""
    since = timezone.now() - timedelta(days=REPLAY_DAYS)
    calls = (
        team.calls.filter(occurred_at__gte=since, purged_at=None)
        .exclude(origin="test")
        .order_by("-occurred_at")
    )
    in_force, drafted, result = Replayer(current_policy(team)), Replayer(draft), Replay()
    for call in replayable(calls[:MAX_REPLAYED]):
        _count(result, call, in_force.replay(call), drafted.replay(call))
    if result.replayed == MAX_REPLAYED:
        result.left_out = calls.count() - MAX_REPLAYED
    return result


def _count(result: Replay, call: Call, before: Replayed, after: Replayed) -> None:
    result.replayed += 1
    result.interruptions_before += before.decision.action in ("ask", "deny")
    result.interruptions_after += after.decision.action in ("ask", "deny")
    if doubt := after.doubt or before.doubt:
        result.doubts[doubt] += 1
    old, new = before.decision, after.decision
    # What the host is told comes first. In shadow that never changes, but `would` does.
    pairs: tuple[tuple[Action | None, Action | None], ...] = (
        (old.action, new.action),
        (old.would, new.would),
    )
    for was, becomes in pairs:
        if was and becomes and was != becomes:
            direction = result.stricter if strictest(was, becomes) == becomes else result.looser
            direction.add(Changed(call, old, new, exact=doubt is None))
            return
