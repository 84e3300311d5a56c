import pytest

from tests.client.laptop import SECRET, calls_of
from tests.hosts.agents import PROMPT
from tests.hosts.markers import ASK


@pytest.mark.hosts("claude-code", "codex", "pi")
def test_the_hosts_own_history_imports_once(agent, connect, site):
    keeping_history = [word for word in agent.headless(approving=True) if word != "--no-session"]
    notes = agent.laptop.project / "notes.txt"
    steps = (agent.shell("touch asked"), agent.shell(f"echo {SECRET}"), agent.write(notes))
    agent.run(*steps, arguments=keeping_history)
    team = connect(site, mode="enforce", rules=[ASK])

    for _ in range(2):
        result = agent.laptop.jevweb("import", "--since", "14d", "--yes")
        assert f"{agent.name}: 3 calls in 1 run\n" in result.stdout
    calls = calls_of(team)
    assert [call["verdict"] for call in calls] == ["flagged", "clear", "clear"]
    assert {(call["origin"], call["user_request"], call["cwd"]) for call in calls} == {
        ("import", PROMPT, str(agent.laptop.project))
    }
    assert [call["approval_url"] for call in calls] == [None] * 3
    assert SECRET not in str(calls)
