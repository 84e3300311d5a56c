"""Step 1: one shape for every host's call, and the mode `off`."""

import pytest

from tests.support.cast import ok, refusal


@pytest.mark.parametrize(
    ("tool", "arguments", "stored_tool", "stored"),
    [
        ("Bash", {"command": "ls"}, "bash", {"command": "ls"}),
        ("exec_command", {"cmd": "ls"}, "bash", {"command": "ls"}),
        ("shell", {"command": ["echo", "a b"]}, "bash", {"command": "echo 'a b'"}),
        ("Write", {"file_path": "a", "content": "x"}, "write", {"path": "a", "content": "x"}),
        ("create", {"path": "a", "file_text": "x"}, "write", {"path": "a", "content": "x"}),
        ("edit", {"filePath": "a", "oldString": "x"}, "edit", {"path": "a", "old_string": "x"}),
        ("view", {"path": "a"}, "read", {"path": "a"}),
        ("mcp__db__Query", {"file_path": "a"}, "mcp__db__Query", {"file_path": "a"}),
    ],
)
def test_hosts_names_become_ours(lead, tool, arguments, stored_tool, stored):
    call = lead.detail(lead.call(tool, arguments))
    assert (call["tool"], call["arguments"]) == (stored_tool, stored)


def test_a_patch_is_an_edit_of_every_file_that_it_names(lead):
    lead.publish(rules=[{"id": "r", "action": "deny", "reason": "No.", "path": "prod/**"}])
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: {}\n*** End Patch"
    assert lead.call("apply_patch", {"command": patch.format("prod/a.py")})["would"] == "deny"
    assert lead.call("apply_patch", {"command": patch.format("b.py")})["would"] == "allow"


@pytest.mark.parametrize("arguments", [{}, {"command": " "}, {"command": 7}, {"command": []}])
def test_a_shell_call_with_no_command_is_refused(lead, arguments):
    response = lead.agent.post("calls", {"tool": "Bash", "arguments": arguments})
    assert "needs its command" in refusal(response)
    assert ok(lead.api.get("calls"))["results"] == []


def test_two_spellings_that_disagree_are_refused(lead):
    call = {"tool": "bash", "arguments": {"command": "ls", "cmd": "rm -rf /"}}
    assert "disagree" in refusal(lead.agent.post("calls", call))


def test_off_skips_even_a_denied_call_and_sends_nothing(lead, judge):
    lead.add_judge(judge.url)
    rule = {"id": "r", "action": "deny", "reason": "No.", "command": "rm *", "in_shadow": True}
    lead.publish(mode="off", judges={"primary": "jev"}, rules=[rule])
    lead.consent()
    for command in ("rm -rf /", "ls"):
        call = lead.bash(command)
        assert (call["verdict"], call["action"], call["reasons"]) == ("skipped", "allow", [])
        assert lead.output(call, "some output")["notice"] is None
        assert lead.detail(call)["judgments"] == []
    assert judge.requests == []
