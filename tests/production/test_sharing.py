"""Two web processes and two workers behave as one service."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.waiting import eventually

LIMIT = 300


@pytest.fixture(scope="module")
def cluster(new_cluster):
    made = new_cluster(JEVWEB_RATE_LIMIT=str(LIMIT))
    made.urls = [made.web(made.port).url, made.web().url]
    made.workers = [made.worker(), made.worker()]
    return made


@pytest.fixture
def team(cluster):
    made, session = cluster.new_team(), httpx.Client(trust_env=False, timeout=60)

    def call(web, command="ls", **fields):
        body = {"tool": "bash", "arguments": {"command": command}, **fields}
        headers = {"Authorization": f"Bearer {made.agent_token}"}
        return session.post(f"{cluster.urls[web % 2]}/api/v1/calls", json=body, headers=headers)

    made.call = call
    return made


def at_once(function, count):
    with ThreadPoolExecutor(count) as pool:
        return [response.json() for response in pool.map(function, range(count))]


def test_policy_consent_and_revocation_have_no_lag(cluster, team, system_one):
    assert team.call(1, "rm -rf ~").json()["action"] == "allow"
    team.use_judge(system_one, mode="enforce", deadline_ms=20_000)
    assert team.call(1).json()["unavailable_reason"] == "no_consent"
    team.consent()
    assert team.call(1).json()["verdict"] == "clear"
    team.api.delete("consent")
    assert (team.call(1).json()["unavailable_reason"], len(system_one.requests)) == (
        "no_consent",
        1,
    )
    [token] = [t for t in team.api.get("tokens").json()["results"] if t["kind"] == "agent"]
    team.api.delete(f"tokens/{token['id']}")
    assert team.call(1).status_code == 401


def test_a_budget_holds_and_the_chain_stays_one(cluster, team, system_one):
    team.use_judge(system_one, mode="enforce", deadline_ms=20_000, budget={"daily_calls": 7})
    team.consent()
    verdicts = [each["verdict"] for each in at_once(lambda n: team.call(n, f"ls {n}"), 24)]
    assert (verdicts.count("clear"), len(system_one.requests)) == (7, 7)
    assert cluster.verifies(team)


def test_an_approval_is_used_once_and_a_repeat_is_one_call(cluster, team):
    team.publish(mode="enforce")
    link = team.call(0, "rm -rf ~", can_ask=False).json()["approval_url"]
    with httpx.Client(trust_env=False, follow_redirects=True) as browser:
        browser.get(team.login_url)
        browser.get(link)
        browser.post(
            link, data={"answer": "approve", "csrfmiddlewaretoken": browser.cookies["jevweb_csrf"]}
        )
    actions = [
        each["action"] for each in at_once(lambda n: team.call(n, "rm -rf ~", can_ask=False), 10)
    ]
    assert actions.count("allow") == 1
    assert len({each["id"] for each in at_once(lambda n: team.call(n, call_id="same"), 10)}) == 1


def test_the_rate_limit_is_shared(cluster, team):
    # Clear of the minute's end, when the count starts again.
    eventually(lambda: time.time() % 60 < 40, 30)
    assert next(n for n in itertools.count() if team.call(0, "").status_code == 429) == LIMIT
    tries = itertools.count()
    eventually(lambda: next(tries) > 100 or team.call(1, "").status_code == 429)
    assert next(tries) <= 100
