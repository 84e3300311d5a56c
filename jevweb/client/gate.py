"""Before a call runs: get the server's decision, or do what the team chose for having none."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from jevweb.client import gaps, last_known, messages
from jevweb.client.connection import NotConnectedError, connected_server
from jevweb.client.events import Call, Decision
from jevweb.client.json_objects import JsonObject
from jevweb.client.project import Project, project_of
from jevweb.client.runs import Run, forget_old_runs
from jevweb.client.server import InvalidAnswerError, RefusedError, Server, ServerError, expect
from jevweb.client.terminal import printable

_VERDICTS = frozenset(("flagged", "clear", "pending", "unavailable", "skipped"))


def begin_turn(run: Run, prompt: str) -> None:
    server = connected_server()
    run.remember_prompt(prompt)
    forget_old_runs()
    if last_known.refresh(server):
        gaps.report_gaps(server)
        # Hosts send nothing when a person says no. By the next prompt, silence means "not run".
        with suppress(ServerError):
            for server_id in run.take_open_questions():
                report_outcome(server, server_id, "not_run")


def decide(run: Run, call: Call, *, origin: str = "live") -> Decision:
    project = project_of(call)
    try:
        server = connected_server()
        answer = submit(server, run, call, project, origin=origin)
    except (ServerError, NotConnectedError) as error:
        if isinstance(error, RefusedError):
            # The team may have begun to enforce since the last answer.
            last_known.refresh(server)
        decision = decide_alone(error, can_ask=call.can_ask, counts=origin == "live")
        return decision._replace(warning=_news(run, decision.warning))

    known = last_known.settings()
    if any(answer[key] != known[key] for key in ("policy_version", "mode")):
        last_known.refresh(server)
    gaps.report_gaps(server)
    action = answer["action"]
    if action != "deny":
        run.begin_call(call, answer["id"], asked=action == "ask")
    if action != "allow":
        return Decision(action, messages.explain_decision(answer), answer=answer)
    warnings = [project.warning, *answer["notices"]]
    if answer.get("consent_url"):
        warnings.append(f"The team's outside judge needs your consent: {answer['consent_url']}")
    news = " ".join(filter(None, (_news(run, warning) for warning in warnings)))
    return Decision(action, warning=news and printable(f"jevweb: {news}"), answer=answer)


def decide_alone(error: Exception, *, can_ask: bool, counts: bool = True) -> Decision:
    known = last_known.settings()
    is_outage = isinstance(error, ServerError) and not isinstance(error, RefusedError)
    action = known["on_unavailable"]
    if known["mode"] != "enforce":
        action = "allow"
    elif action == "allow" and not is_outage:
        # An agent can provoke a refusal, or a payload that breaks the hook. Neither may pass.
        action = "ask"
    if action == "ask" and not can_ask:
        action = "deny"
    if counts:
        gaps.note_missed_call(error.cause if isinstance(error, ServerError) else "refused", action)
    explanation = messages.explain_no_decision(error, action)
    if action == "allow":
        is_expected = known["mode"] == "off" and is_outage
        return Decision(action, warning="" if is_expected else explanation)
    return Decision(action, explanation)


def submit(server: Server, run: Run, call: Call, project: Project, *, origin: str) -> JsonObject:
    submission = describe_call(call, project) | {
        "user_request": run.prompt(),
        "host": run.host,
        "run_id": run.id,
        "origin": origin,
    }
    seconds = last_known.deadline_seconds(last_known.settings())
    return checked_decision(server.request("POST", "calls", submission, seconds=seconds), call)


def describe_call(call: Call, project: Project) -> JsonObject:
    return {
        "tool": call.tool,
        "arguments": call.arguments,
        "cwd": call.cwd,
        "project_root": project.root,
        "home": str(Path.home()),
        "call_id": call.call_id,
        "can_ask": call.can_ask,
        "project_policy": project.policy,
    }


def checked_decision(answer: JsonObject, call: Call) -> JsonObject:
    expect(
        answer,
        id=str,
        url=str,
        action=last_known.ACTIONS,
        mode=last_known.MODES,
        verdict=_VERDICTS,
        policy_version=int,
        reasons=list,
        notices=list,
    )
    texts = [isinstance(each, dict) and each.get("text") for each in answer["reasons"]]
    if not all(isinstance(text, str) for text in (*texts, *answer["notices"])):
        raise InvalidAnswerError("The server's answer has reasons or notices that are not text.")
    if answer["action"] == "ask" and not call.can_ask:
        # Codex runs a call when its hook says ask.
        return {**answer, "action": "deny"}
    return answer


def report_outcome(server: Server, server_id: str, outcome: str) -> None:
    route = f"calls/{server_id}/outcome"
    server.request("POST", route, {"outcome": outcome}, seconds=last_known.ERRAND_SECONDS)


def _news(run: Run, warning: str) -> str:
    return warning if warning and run.is_news(warning) else ""
