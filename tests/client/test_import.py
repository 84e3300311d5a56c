import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.client.laptop import SECRET, calls_of


def stamp(days_ago):
    return (datetime.now(UTC) - timedelta(days=days_ago)).isoformat().replace("+00:00", "Z")


@pytest.fixture
def run_id():
    return str(uuid4())


@pytest.fixture
def history(laptop, run_id):
    """Writes a Claude Code run with these commands, and these raw lines after them."""

    def write(*commands, days_ago=1, tail="", name="run"):
        common = {"sessionId": run_id, "cwd": str(laptop.project), "timestamp": stamp(days_ago)}
        rows = [common | {"type": "user", "message": {"content": "Tidy up"}}]
        for command in commands:
            use = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "content": "private output"}
            rows.append(common | {"type": "assistant", "message": {"content": [use]}})
            rows.append(common | {"type": "user", "message": {"content": [result]}})
        text = "".join(json.dumps(row) + "\n" for row in rows) + tail
        return laptop.write(f".claude/projects/app/{name}.jsonl", text)

    return write


def test_nothing_is_sent_until_the_person_agrees(laptop, team, connect, history):
    connect("claude-code")
    history("ls", "git push --force origin main")
    for options, status in (((), 1), (("--dry-run",), 0)):
        result = laptop.jevweb("import", *options)
        assert result.returncode == status
        assert "claude-code: 2 calls in 1 run" in result.stdout
        assert "Bash git push --force origin main" in result.stdout
    assert calls_of(team) == []

    result = laptop.jevweb("import", stdin="y\n")
    assert "1 flagged" in result.stdout
    assert "Sent 2 of 2" in result.stderr
    calls = calls_of(team)
    assert {(call["origin"], call["user_request"]) for call in calls} == {("import", "Tidy up")}
    assert calls[0]["occurred_at"][:10] == stamp(1)[:10]


def test_old_copied_broken_and_unknown_lines_are_left_out(laptop, team, connect, history):
    connect("claude-code")
    history("ls old", days_ago=15, name="old")
    file = history("ls new", " ", tail='{"type": "hologram"}\n[1]\n\n{"type": "assist')
    laptop.write(".claude/projects/app/resumed.jsonl", file.read_text().rpartition("\n")[0][:-25])
    laptop.write(".codex/sessions/2026/rollout-1.jsonl.zst", b"\x28\xb5")
    result = laptop.jevweb("import", "--since", "14d", "--yes")
    assert "2 calls in 1 run; skipped 1 half-written line, 2 unknown lines" in result.stdout
    assert "skipped 1 compressed file" in result.stdout
    assert "1 refused" in result.stdout
    assert [call["arguments"]["command"] for call in calls_of(team)] == ["ls new"]


def test_a_call_is_stored_once_however_it_arrives(laptop, team, connect, history, run_id):
    connect("claude-code", mode="enforce")
    history("rm -rf ~", "ls", f"export TOKEN={SECRET}")
    team.bash("ls", run_id=run_id, call_id="ls")
    assert laptop.jevweb("import", "--yes").returncode == 0
    laptop.write("app/.jevweb.json", {"outside_judges": False})
    other = team.api.post("tokens", json={"kind": "agent", "name": "again"}).json()
    laptop.connect(team.site.url, other["token"], "claude-code")
    assert laptop.jevweb("import", "--yes").returncode == 0
    team.api.delete(f"tokens/{other['id']}")

    stored = team.api.get("calls", params={"run_id": run_id}).json()["results"]
    assert sorted(call["origin"] for call in stored) == ["import", "import", "live"]
    assert SECRET not in str([call["arguments"] for call in stored])
    assert [call["approval_url"] for call in stored] == [None] * 3


def test_a_span_that_is_not_one_is_refused(laptop):
    assert "as in 12h, 14d or 4w" in laptop.jevweb("import", "--since", "yesterday").stderr
