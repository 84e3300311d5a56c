import itertools
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support.bundles import rows
from tests.support.system_one import Reply
from tests.support.waiting import eventually

DEADLINE_MS = 1500
# Tells a deadline that held from a wait for the broken part. The benchmark measures the margin.
HUNG_SECONDS = 8
AS_PROMETHEUS = {"Authorization": "Bearer scrape"}
numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster(new_cluster):
    made = new_cluster(JEVWEB_METRICS_TOKEN="scrape")
    made.processes = {"web": made.web(made.port), "worker": made.worker()}
    return made


@contextmanager
def traffic(*teams):
    """Yields each team's answers, which keep coming."""
    answered, stop = {team: [] for team in teams}, threading.Event()

    def call(team):
        while not stop.wait(0.1):
            body = {"tool": "bash", "arguments": {"command": f"ls {next(numbers)}"}}
            with suppress(httpx.TransportError):
                answered[team].append(team.agent.post("calls", json=body))

    callers = [threading.Thread(target=call, args=(team,)) for team in teams for _ in range(3)]
    for caller in callers:
        caller.start()
    try:
        yield answered
    finally:
        stop.set()
        for caller in callers:
            caller.join()


def wait_for(responses, verdict, count=3):
    start = len(responses)
    eventually(
        lambda: sum(r.json().get("verdict") == verdict for r in responses[start:]) >= count, 60
    )


@pytest.mark.parametrize("fault", ["web", "worker", "redis", "frozen redis", "postgres"])
def test_nothing_is_lost_and_service_resumes(cluster, postgres, redis, system_one, fault):
    enforced, shadowed = cluster.new_team(), cluster.new_team()
    for team, mode in ((enforced, "enforce"), (shadowed, "shadow")):
        team.use_judge(system_one, mode=mode, deadline_ms=DEADLINE_MS, on_unavailable="deny")
        team.consent()
    running = cluster.processes
    strike, repair = {
        "web": (
            lambda: cluster.kill(running["web"]),
            lambda: running.update(web=cluster.web(cluster.port)),
        ),
        "worker": (
            lambda: cluster.kill(running["worker"]),
            lambda: running.update(worker=cluster.worker()),
        ),
        "redis": (redis.close, redis.start),
        "frozen redis": (redis.freeze, redis.thaw),
        "postgres": (postgres.crash, postgres.start),
    }[fault]
    with traffic(enforced, shadowed) as answered:
        wait_for(answered[enforced], "clear")
        # So that the fault finds judgments under way.
        system_one.hang()
        asked = len(system_one.requests)
        eventually(lambda: len(system_one.requests) > asked + 3)
        strike()
        system_one.resume()
        if fault not in ("web", "postgres"):
            wait_for(answered[enforced], "unavailable", 6)
        repair()
        wait_for(answered[enforced], "clear")

    for team, responses in answered.items():
        eventually(lambda t=team: not t.api.get("calls?verdict=pending").json()["results"], 60)
        stored = {call["id"]: call for call in rows(team.api.get("calls/export.jsonl").text)}
        assert {r.status_code for r in responses} <= ({200, 503} if fault == "postgres" else {200})
        for answer in (r.json() for r in responses if r.is_success):
            assert stored[answer["id"]]["action"] == answer["action"]
            assert (answer["action"] == "deny") == (answer["verdict"] == "unavailable")
        decided = rows(team.api.get("audit/export.jsonl?event=call.decided").text)
        assert Counter(entry["subject"] for entry in decided) == Counter(list(stored))
        assert cluster.verifies(team)
        if fault != "postgres":
            assert max(r.elapsed.total_seconds() for r in responses) < HUNG_SECONDS
    metrics = f"{cluster.url}/metrics"
    eventually(
        lambda: (
            'kind="judgments"} 0.0'
            in httpx.get(metrics, headers=AS_PROMETHEUS, trust_env=False).text
        ),
        60,
    )


class Dripping(BaseHTTPRequestHandler):
    def do_POST(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n")
        with suppress(OSError):
            for _ in range(300):
                self.wfile.write(b" ")
                time.sleep(0.1)


def test_a_judge_that_drips_or_floods_is_unavailable(cluster, system_one):
    system_one.script = [Reply(b" " * 20_000_000)] * 1000
    with ThreadingHTTPServer(("127.0.0.1", 0), Dripping) as slow:
        slow.url, slow.block_on_close = f"http://127.0.0.1:{slow.server_port}", False
        threading.Thread(target=slow.serve_forever, daemon=True).start()
        teams = {cluster.new_team(): (slow, "deadline"), cluster.new_team(): (system_one, "error")}
        for team, (judge, _) in teams.items():
            team.use_judge(judge, mode="enforce", deadline_ms=DEADLINE_MS)
            team.consent()
        with traffic(*teams) as answered:
            for responses in answered.values():
                wait_for(responses, "unavailable", 6)
        slow.shutdown()
    for team, (_, reason) in teams.items():
        assert reason in {r.json()["unavailable_reason"] for r in answered[team]}
        assert {r.json()["verdict"] for r in answered[team]} == {"unavailable"}
        assert max(r.elapsed.total_seconds() for r in answered[team]) < HUNG_SECONDS
