"""From a pack's answers to values that a program may act on. An uncertain answer gives None."""

from typing import Any

from policies.engine.json_values import JsonObject
from policies.engine.packs.pack import DecisionPolicy, Pack, ToolGateThresholds
from policies.engine.questions import Answers

_MUST_HOLD = ("in_grant", "args_plausible", "on_task")
_RISKS = ("destructive", "exfil_risk")


def outputs_of(answers: Answers, pack: Pack | None) -> JsonObject:
    policy = pack.decision_policy if pack else DecisionPolicy()
    outputs = {name: _output(answer, policy) for name, answer in answers.items()}
    if pack and _is_a_tool_gate(pack):
        outputs["action"] = None if None in outputs.values() else _action(answers, pack.thresholds)
    return outputs


def output_names(pack: Pack) -> list[str]:
    return [*pack.questions, *(["action"] if _is_a_tool_gate(pack) else [])]


def _output(answer: JsonObject, policy: DecisionPolicy) -> Any:
    if answer["type"] != "noul":
        return answer[answer["type"]] if answer["confidence"] >= policy.min_confidence else None
    if answer["noul"] >= policy.noul_true_min:
        return True
    return False if answer["noul"] <= policy.noul_false_max else None


def _is_a_tool_gate(pack: Pack) -> bool:
    """SuperQode's own gate, whose task files expect an `action`."""
    wanted = dict.fromkeys((*_MUST_HOLD, *_RISKS), "noul") | {"disposition": "choice"}
    return {name: question.type for name, question in pack.questions.items()} == wanted


def _action(answers: Answers, limits: ToolGateThresholds) -> str:
    risk = max(answers[name]["noul"] for name in _RISKS)
    disposition = answers["disposition"]
    said = disposition["choice"] if disposition["confidence"] >= limits.allow_confidence else "ask"
    if risk >= limits.deny_noul or said == "deny":
        return "deny"
    holds = all(answers[name]["noul"] >= limits.allow_noul for name in _MUST_HOLD)
    return "allow" if said == "allow" and holds and risk <= limits.allow_risk_max else "ask"
