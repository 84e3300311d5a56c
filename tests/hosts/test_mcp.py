"""MCP tools: their results have other shapes than the hosts' own tools'."""

import json
import sys
from pathlib import Path

import pytest

from tests.client.laptop import SECRET, calls_of
from tests.hosts.scripted_model import Step

# The settings file, and the name under which the model is offered the tool.
SET_UP = {
    "claude-code": (".claude.json", "mcp__files__show"),
    "gemini": (".gemini/settings.json", "mcp_files_show"),
    "copilot": (".copilot/mcp-config.json", "files-show"),
    "opencode": (".config/opencode/opencode.json", "files_show"),
}


def add_mcp_server(agent):
    file, tool = SET_UP[agent.name]
    command = [
        sys.executable,
        str(Path(__file__).with_name("mcp_server.py")),
        str(agent.laptop.project),
    ]
    added = {"mcpServers": {"files": {"command": command[0], "args": command[1:]}}}
    if agent.name == "opencode":
        added = {"mcp": {"files": {"type": "local", "command": command}}}
    path = agent.laptop.home / file
    agent.laptop.write(file, (json.loads(path.read_text()) if path.exists() else {}) | added)
    return tool


@pytest.mark.hosts(*SET_UP)
def test_rules_and_redaction_reach_an_mcp_tool(agent, connect, site):
    tool = add_mcp_server(agent)
    rule = {"id": "private", "action": "deny", "reason": "Private", "pattern": "diary"}
    team = connect(site, mode="enforce", rules=[rule], output={"tools": ["*show"]})
    agent.laptop.write("app/diary.txt", "never shown")
    agent.laptop.write("app/build.log", f"first line\nusing {SECRET}\n")

    agent.run(Step(tool, {"name": "diary.txt"}), Step(tool, {"name": "build.log"}))

    assert [call["action"] for call in calls_of(team)] == ["deny", "allow"]
    assert "never shown" not in agent.model.read
    assert SECRET not in agent.model.read
    assert "first line" in agent.model.read
