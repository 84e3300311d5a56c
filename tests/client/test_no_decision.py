"""What a hook does when the server is down, answers nonsense or refuses the call."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client.answers import action_in, answering, bash, reason_in
from tests.client.laptop import calls_of, device_of

DECISION = {
    "id": "1",
    "url": "",
    "action": "allow",
    "mode": "enforce",
    "verdict": "clear",
    "policy_version": 1,
    "reasons": [],
    "notices": [],
}


def gaps_after_recovery(laptop, team):
    laptop.point_at(team.site.url)
    laptop.hook("claude-code", bash(laptop, "ls"))
    return sorted((gap["cause"], gap["calls"], gap["allowed"]) for gap in device_of(team)["gaps"])


@pytest.mark.parametrize(
    ("mode", "on_unavailable", "can_ask", "cannot_ask"),
    [
        ("enforce", "allow", "no objection", "no objection"),
        ("enforce", "ask", "ask", "deny"),
        ("enforce", "deny", "deny", "deny"),
        ("shadow", "deny", "no objection", "no objection"),
        ("off", "deny", "no objection", "no objection"),
    ],
)
def test_an_outage_follows_the_last_known_policy(
    laptop, connect, dead_url, mode, on_unavailable, can_ask, cannot_ask
):
    connect(mode=mode, on_unavailable=on_unavailable)
    laptop.point_at(dead_url)

    for host, expected in (("claude-code", can_ask), ("codex", cannot_ask)):
        answer = laptop.hook(host, bash(laptop, "ls", host))
        assert action_in(answer) == expected
        assert ("cannot be reached" in json.dumps(answer)) == (mode != "off")


def test_a_call_brings_the_last_known_policy_up_to_date(laptop, connect, team, dead_url):
    connect(mode="shadow")
    team.publish(mode="enforce", on_unavailable="deny")
    laptop.hook("claude-code", bash(laptop, "ls"))
    laptop.point_at(dead_url)

    assert action_in(laptop.hook("claude-code", bash(laptop, "ls"))) == "deny"


def test_someone_left_out_of_enforce_for_stays_in_shadow(laptop, connect, dead_url):
    connect(mode="enforce", enforce_for=["pilot@example.com"], on_unavailable="deny")
    laptop.point_at(dead_url)

    assert action_in(laptop.hook("claude-code", bash(laptop, "ls"))) == "no objection"


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b"<html>Sign in to the hotel's network</html>", "invalid_answer"),
        (200, b"[]", "invalid_answer"),
        (200, b'{"action": "allow"}', "invalid_answer"),
        (200, json.dumps(DECISION | {"action": ["allow"]}).encode(), "invalid_answer"),
        (200, json.dumps(DECISION | {"reasons": [7]}).encode(), "invalid_answer"),
        (204, b"", "invalid_answer"),
        (307, json.dumps(DECISION).encode(), "invalid_answer"),
        (502, b"Bad gateway", "unreachable"),
    ],
)
def test_nonsense_is_an_outage(laptop, connect, team, impostor, status, body, cause):
    connect(mode="enforce", on_unavailable="deny")
    laptop.point_at(impostor(answering(status, body, Location=f"{team.site.url}/api/v1/calls")))

    assert action_in(laptop.hook("claude-code", bash(laptop, "ls"))) == "deny"
    assert calls_of(team) == []
    assert gaps_after_recovery(laptop, team) == [(cause, 1, 0)]


def test_an_answer_that_trickles_in_meets_the_clients_own_deadline(laptop, connect, team, impostor):
    connect(mode="enforce", on_unavailable="deny", deadline_ms=100)
    over = threading.Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not over.wait(0.1):
            handler.wfile.write(b"a")

    laptop.point_at(impostor(trickle))
    answer = laptop.hook("claude-code", bash(laptop, "ls"))
    over.set()

    assert "did not answer within 2.1 s" in reason_in(answer)
    assert gaps_after_recovery(laptop, team) == [("timeout", 1, 0)]


def test_calls_side_by_side_are_each_counted_once(laptop, connect, team, dead_url):
    connect(mode="enforce")

    def six_calls():
        with ThreadPoolExecutor() as pool:
            list(pool.map(laptop.hook, ["codex"] * 6, [bash(laptop, "ls", "codex")] * 6))

    laptop.point_at(dead_url)
    six_calls()
    laptop.point_at(team.site.url)
    six_calls()

    assert gaps_after_recovery(laptop, team) == [("unreachable", 6, 6)]


def test_an_outage_is_mentioned_once_in_a_run(laptop, connect, dead_url):
    connect(mode="enforce")
    laptop.point_at(dead_url)

    first, second = (laptop.hook("claude-code", bash(laptop, "ls")) for _ in range(2))

    assert "letting calls run unchecked" in first["systemMessage"]
    assert second == {}


@pytest.mark.parametrize(
    "tool_input",
    [
        {"command": ""},
        {"command": "ls", "cmd": "pwd"},
        {"command": "ls", "deep": json.loads("[" * 70 + "]" * 70)},
        {"command": "ls #" + "a" * 9 * 2**20},
    ],
    ids=["no command", "two commands", "too deep", "too large"],
)
def test_a_refusal_that_the_agent_provokes_never_passes(laptop, connect, team, tool_input):
    connect(mode="enforce", on_unavailable="allow")

    for host, expected in (("claude-code", "ask"), ("codex", "deny")):
        answer = laptop.hook(host, bash(laptop, "", host) | {"tool_input": tool_input})
        assert action_in(answer) == expected
        assert "refused the request" in reason_in(answer)

    assert gaps_after_recovery(laptop, team) == [("refused", 2, 0)]


def test_a_refusal_follows_a_switch_to_enforce_that_the_device_had_not_heard_of(
    laptop, connect, team
):
    connect(mode="shadow")
    assert action_in(laptop.hook("codex", bash(laptop, "", "codex"))) == "no objection"

    team.publish(mode="enforce")

    assert action_in(laptop.hook("codex", bash(laptop, "", "codex"))) == "deny"


@pytest.mark.parametrize("padding", [0, 200_000, 7_000_000])
def test_a_proxy_that_hangs_up_on_a_large_call_is_not_an_outage(laptop, connect, impostor, padding):
    connect(mode="enforce", on_unavailable="allow")
    laptop.point_at(impostor(lambda handler: handler.send_error(413)))

    assert action_in(laptop.hook("codex", bash(laptop, "ls #" + "a" * padding, "codex"))) == "deny"


def test_the_rate_limit_is_no_way_through(laptop, connect, impostor):
    connect(mode="enforce", on_unavailable="allow")
    laptop.point_at(impostor(answering(429)))

    assert "Wait a minute" in reason_in(laptop.hook("codex", bash(laptop, "ls", "codex")))


def test_a_revoked_token_blocks_and_says_to_connect_again(laptop, connect, team):
    connect(mode="enforce", on_unavailable="allow")
    team.revoke()

    assert "connect again" in reason_in(laptop.hook("codex", bash(laptop, "ls", "codex")))


def test_an_ask_is_never_passed_to_a_host_that_would_ignore_it(laptop, connect, impostor):
    connect(mode="enforce")
    laptop.point_at(impostor(answering(200, json.dumps(DECISION | {"action": "ask"}).encode())))

    assert action_in(laptop.hook("codex", bash(laptop, "ls", "codex"))) == "deny"


@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b"{}", b"[" * 10**5], ids=lambda p: p[:3])
def test_an_unreadable_payload_is_denied_only_in_enforce(laptop, connect, payload):
    connect(mode="enforce", on_unavailable="allow")
    assert action_in(laptop.hook("codex", payload)) == "deny"
    assert laptop.hook("codex", payload, "PostToolUse") == {}

    connect(mode="shadow")
    assert action_in(laptop.hook("codex", payload)) == "no objection"


@pytest.mark.parametrize("name", ["last-known.json", "connection.json"])
def test_damaging_the_clients_files_does_not_open_the_gate(laptop, connect, dead_url, name):
    connect(mode="enforce", on_unavailable="deny")
    laptop.point_at(dead_url)
    (laptop.own / name).write_text("{")

    assert action_in(laptop.hook("codex", bash(laptop, "ls", "codex"))) == "deny"


def test_a_device_that_was_never_connected_objects_to_nothing(laptop):
    result = laptop.jevweb("hook", "codex", stdin=json.dumps(bash(laptop, "ls", "codex")))

    assert (result.returncode, action_in(json.loads(result.stdout))) == (0, "no objection")
    assert "not connected" in result.stderr
