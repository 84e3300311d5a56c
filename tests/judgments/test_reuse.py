from datetime import timedelta

import time_machine
from django.utils import timezone

from policies.background import queue
from policies.models import Call
from tests.support.threads import at_once


def test_answers_are_reused_for_cache_seconds_and_every_call_is_recorded(lead, judge, with_judge):
    with_judge()
    lead.bash("ls")
    with time_machine.travel(timezone.now() + timedelta(seconds=100)):
        [judgment] = lead.detail(lead.bash("ls"))["judgments"]
    assert (judgment["cached"], judgment["receipt"], len(judge.requests)) == (True, None, 1)
    with time_machine.travel(timezone.now() + timedelta(seconds=121)):
        lead.bash("ls")
    assert (len(judge.requests), Call.objects.count()) == (2, 3)


def test_another_state_or_team_is_asked_afresh(lead, outsider, judge, with_judge):
    with_judge()
    outsider.add_judge(judge.url)
    outsider.publish(mode="enforce", judges={"primary": "jev"})
    outsider.consent()
    lead.bash("ls")
    lead.bash("ls", user_request="another request")
    outsider.bash("ls")
    assert len(judge.requests) == 3


def test_identical_calls_under_way_share_one_request(lead, judge, with_judge):
    with_judge(mode="shadow", deadline_ms=20_000)
    judge.hang()
    calls = [lead.bash("ls") for _ in range(6)]
    judge.resume()
    queue.drain()
    assert [lead.detail(call)["verdict"] for call in calls] == ["clear"] * 6
    assert len(judge.requests) == 1


def test_simultaneous_repeats_of_one_call_get_one_decision(lead, judge, with_judge):
    with_judge(deadline_ms=20_000)
    judge.values = {"destructive": 1.0}
    assert lead.agent
    answers = at_once(lambda _: lead.bash("./x", run_id="r", call_id="c"), range(4))
    assert {(answer["id"], answer["action"]) for answer in answers} == {(answers[0]["id"], "ask")}
    assert Call.objects.count() == 1
