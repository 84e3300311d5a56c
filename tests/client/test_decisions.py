import json
import os

import pytest

from jevweb.client.messages import reasons_of
from tests.client.answers import action_in, bash, reason_in
from tests.client.laptop import calls_of

ASK = {"id": "check", "action": "ask", "reason": "Check it first", "command": "touch asked*"}


def test_claude_code_puts_an_ask_to_the_person(laptop, connect):
    connect(mode="enforce", rules=[ASK])

    answer = laptop.hook("claude-code", bash(laptop, "touch asked"), CLAUDE_CODE_ENTRYPOINT="cli")

    assert action_in(answer) == "ask"
    assert "Check it first (rule check)" in reason_in(answer)


@pytest.mark.parametrize(
    ("host", "permission_mode", "entrypoint"),
    [
        ("codex", "default", "cli"),
        ("claude-code", "default", "sdk-cli"),
        ("claude-code", "bypassPermissions", "cli"),
        ("claude-code", "dontAsk", "cli"),
    ],
)
def test_where_nobody_can_be_asked_the_deny_carries_a_link(
    laptop, connect, team, host, permission_mode, entrypoint
):
    connect(mode="enforce", rules=[ASK])
    payload = bash(laptop, "touch asked", host, permission_mode=permission_mode)

    answer = laptop.hook(host, payload, CLAUDE_CODE_ENTRYPOINT=entrypoint)

    assert action_in(answer) == "deny"
    assert f" {calls_of(team)[0]['approval_url']} " in reason_in(answer)


def test_an_ask_is_approved_if_it_ran_and_otherwise_not_run(laptop, connect, team):
    connect(mode="enforce", rules=[ASK])
    for call_id in ("yes", "no"):
        laptop.hook("claude-code", bash(laptop, "touch asked", tool_use_id=call_id))

    laptop.hook("claude-code", laptop.payload("claude-code.PostToolUse.Bash", tool_use_id="yes"))
    laptop.hook("claude-code", laptop.payload("claude-code.UserPromptSubmit"))

    assert [call["outcome"] for call in calls_of(team)] == ["approved", "not_run"]


def test_a_prompt_stays_in_its_own_run_and_cannot_make_calls_too_large(laptop, connect, team):
    connect(mode="enforce")
    laptop.hook("claude-code", laptop.payload("claude-code.UserPromptSubmit", prompt="a " * 5**10))

    assert laptop.hook("claude-code", bash(laptop, "ls")) == {}
    assert laptop.hook("claude-code", bash(laptop, "ls", session_id="../other")) == {}

    assert [len(call["user_request"] or "") for call in calls_of(team)] == [20_000, 0]


def test_old_prompts_are_deleted(laptop, connect):
    connect()
    laptop.hook("claude-code", laptop.payload("claude-code.UserPromptSubmit"))
    [old] = (laptop.own / "runs").iterdir()
    os.utime(old, (0, 0))

    laptop.hook("codex", laptop.payload("codex.UserPromptSubmit"))

    assert not old.exists()
    assert len(list((laptop.own / "runs").iterdir())) == 1


def test_half_a_character_does_not_get_a_call_refused(laptop, connect, team):
    connect(mode="enforce")

    assert laptop.hook("claude-code", bash(laptop, "echo \ud83d")) == {}
    assert calls_of(team)[0]["verdict"] == "clear"


def test_a_reason_cannot_steer_the_terminal(laptop, connect):
    connect(mode="enforce")

    answer = laptop.hook("claude-code", bash(laptop, "rm -rf '/srv/\x1b[2J\u202e'"))

    assert action_in(answer) == "ask"
    assert reason_in(answer).isprintable()


def test_a_person_without_consent_is_told_where_to_give_it(laptop, site, system_one):
    team = site.new_team()
    team.use_judge(system_one, mode="enforce", on_unavailable="deny")
    connected = laptop.connect(site.url, team.agent_token)

    answer = laptop.hook("claude-code", bash(laptop, "ls"))

    assert f"{team.url}/consent" in connected.stdout
    assert f"{team.url}/consent" in reason_in(answer)
    assert "has not agreed" in reason_in(answer)


def test_a_folder_that_cannot_be_written_changes_no_decision(laptop, connect):
    connect(mode="enforce", rules=[ASK])
    for name in ("runs", "gaps"):
        (laptop.own / name).touch()

    assert laptop.hook("claude-code", bash(laptop, "ls")) == {}
    assert "Check it first" in json.dumps(laptop.hook("claude-code", bash(laptop, "touch asked")))


def test_a_reason_that_holds_for_two_questions_is_given_once():
    reason = {"text": "force-pushes over main"}
    assert reasons_of({"reasons": [reason, reason]}) == "force-pushes over main"
