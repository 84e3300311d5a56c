import json

import pytest

from tests.client.answers import bash
from tests.client.laptop import SECRET, calls_of

LEAK = f"first\nusing {SECRET}\nlast"
CLEANED = "first\nusing [redacted]\nlast"


def after(laptop, response, tool="Bash"):
    """Claude Code's answer after a call that gave this response."""
    laptop.hook("claude-code", laptop.payload(f"claude-code.PreToolUse.{tool}"))
    payload = laptop.payload(f"claude-code.PostToolUse.{tool}", tool_response=response)
    return laptop.hook("claude-code", payload)


def stored_output(team):
    return team.agent.get(f"calls/{calls_of(team)[-1]['id']}").json()["output_check"]


@pytest.mark.parametrize(
    ("tool", "shape"),
    [
        ("Bash", lambda text: {"stdout": text, "stderr": "warning", "interrupted": False}),
        ("Bash", lambda text: {"stdout": "fine\n", "stderr": text, "interrupted": False}),
        ("Read", lambda text: {"type": "text", "file": {"filePath": "/a", "content": text}}),
        ("Read", lambda text: [{"type": "image", "data": "AAAA"}, {"type": "text", "text": text}]),
    ],
)
def test_a_redacted_output_keeps_its_shape(laptop, connect, tool, shape):
    connect(mode="enforce", output={"tools": ["bash", "read"]})

    answer = after(laptop, shape(LEAK), tool)

    assert answer["hookSpecificOutput"]["updatedToolOutput"] == shape(CLEANED)
    assert "held a secret" in answer["hookSpecificOutput"]["additionalContext"]


def test_a_secret_in_two_places_is_removed_from_both_and_nothing_else_is(laptop, connect):
    connect(mode="enforce")

    answer = after(laptop, {"stdout": LEAK, "stderr": LEAK})

    replacement = answer["hookSpecificOutput"]["updatedToolOutput"]
    assert replacement == {"stdout": f"{CLEANED}\n{CLEANED}", "stderr": ""}


def test_shadow_warns_about_a_secret_and_changes_nothing(laptop, connect):
    connect(mode="shadow")

    answer = after(laptop, {"stdout": LEAK})

    assert set(answer["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}
    assert "held a secret" in answer["systemMessage"]


def test_where_a_secret_cannot_be_removed_the_notice_does_not_claim_it_was(laptop, connect):
    connect(mode="enforce")
    failure = laptop.payload("claude-code.PostToolUseFailure.Bash.failed", error=LEAK)
    laptop.hook("claude-code", bash(laptop, "make", tool_use_id=failure["tool_use_id"]))

    answer = laptop.hook("claude-code", failure)["hookSpecificOutput"]

    assert set(answer) == {"hookEventName", "additionalContext"}
    assert "does not let jevweb remove" in answer["additionalContext"]


def test_a_hosts_own_name_for_the_shell_is_watched(laptop, connect):
    connect(mode="enforce")
    laptop.hook("gemini", laptop.payload("gemini.BeforeTool.run_shell_command"))
    ran = laptop.payload("gemini.AfterTool.run_shell_command", tool_response={"llmContent": LEAK})

    assert laptop.hook("gemini", ran)["reason"].startswith(CLEANED)


def test_output_that_the_policy_does_not_watch_stays_on_the_device(laptop, connect, impostor):
    connect(mode="enforce")
    laptop.hook("claude-code", laptop.payload("claude-code.PreToolUse.Read"))
    sent = []

    def listen(handler):
        sent.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))

    laptop.point_at(impostor(listen))
    laptop.hook("claude-code", laptop.payload("claude-code.PostToolUse.Read"))

    assert sent == [{"output": "", "is_error": False}]


def test_the_person_is_told_when_an_output_went_unchecked(laptop, connect, dead_url):
    connect(mode="enforce")
    laptop.hook("claude-code", laptop.payload("claude-code.PreToolUse.Bash"))
    laptop.point_at(dead_url)

    answer = laptop.hook("claude-code", laptop.payload("claude-code.PostToolUse.Bash"))

    assert "did not check this output" in answer["systemMessage"]


@pytest.mark.parametrize(
    ("host", "name", "before", "after_event"),
    [
        ("gemini", "gemini.AfterTool.run_shell_command.failed", "BeforeTool", "AfterTool"),
        ("copilot", "copilot.postToolUse.bash.failed", "preToolUse", "postToolUse"),
    ],
)
def test_a_call_with_no_id_is_paired_by_content_and_its_failure_noticed(
    laptop, connect, team, host, name, before, after_event
):
    connect()

    for event in (before, after_event):
        laptop.hook(host, laptop.payload(name, hook_event_name=event))

    assert stored_output(team)["is_error"]
    assert "no-such-file" in stored_output(team)["output"]
