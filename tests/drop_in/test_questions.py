import gzip
import json
import secrets

import pytest

from policies.api.drop_in.protocol import zstd
from policies.models import AuditEntry, Call, Judgment
from tests.support.cast import Api, ok, refusal
from tests.support.system_one import Reply

PASSED = {"passed": {"type": "noul", "instructions": "Did the tests pass?"}}
QUESTIONS = PASSED | {
    "kind": {"type": "choice", "criteria": {"unit": None, "password": "About a Pa55word-reset"}},
    "size": {"type": "score", "instructions": {"of": "the run"}, "criteria": ["small", ["large"]]},
}


def test_any_alias_reaches_the_primary_judge_and_gets_just_its_answers(with_judge, judge, ask):
    with_judge(mode="shadow")
    judge.usage |= {"cost": 0.002}
    judge.script = [lambda usual: Reply(usual | {"answers": usual["answers"] | {"extra": {}}})]
    response = ask({"log": "3 passed"}, QUESTIONS)
    answered = ok(response)
    assert judge.requests == [
        {"model": "jev-latest", "state": {"log": "3 passed"}, "questions": QUESTIONS}
    ]
    assert list(answered["answers"]) == list(QUESTIONS)
    assert answered["answers"]["size"]["legend"] == {"0": "small", "1": ["large"]}
    assert (answered["model"], answered["usage"]) == ("jev-1.14", judge.usage)
    judgment_id = str(Judgment.objects.get().pk)
    assert response["x-typesafe-request-id"] == response["x-request-id"] == judgment_id
    assert not Call.objects.exists()


def test_an_unknown_cost_is_left_out_and_a_reused_answer_is_free(with_judge, judge, ask):
    with_judge()
    first, again = ok(ask("log", PASSED)), ok(ask("log", PASSED))
    assert "cost" not in first["usage"]
    assert again == first | {"usage": {"input_tokens": 0, "output_tokens": 0, "cost": 0}}
    assert len(judge.requests) == 1
    assert AuditEntry.objects.filter(event="questions.asked").count() == 2


def test_options_in_another_order_are_another_question(with_judge, judge, ask):
    with_judge()
    for options in ("ab", "ba"):
        ok(ask("log", {"q": {"type": "choice", "criteria": dict.fromkeys(options)}}))
    assert len(judge.requests) == 2


def test_secrets_leave_in_no_part_of_a_request_and_the_caller_gets_its_own_names(
    with_judge, judge, ask, lead
):
    with_judge()
    one, two = (f"API_KEY={secrets.token_hex(16)}" for _ in range(2))
    questions = {
        one: {"type": "choice", "instructions": one, "criteria": {one: two, two: None}},
        two: {"type": "score", "criteria": [one, {"note": two}]},
    }
    answers = ok(ask([one], questions))["answers"]
    assert answers[one]["choice"] == two
    assert answers[one]["probabilities"] == {one: 0, two: 1}
    [receipt] = ok(lead.api.get("receipts"))["results"]
    assert receipt["payload"] == judge.requests[0]
    assert one not in str(receipt)
    assert two not in str(receipt)
    assert "Free-form questions" in lead.read("consent")


def test_a_state_at_the_limit_goes_whole_and_a_longer_one_is_refused(with_judge, judge, ask):
    with_judge(disclosure={"evidence_chars": 20_000})
    ok(ask("é" * 20_000, PASSED))
    refused = ok(ask("é" * 20_001, PASSED), 400)
    assert refused["detail"]["error_type"] == refused["error"]["code"] == "max_tokens_exceeded"
    assert [len(request["state"]) for request in judge.requests] == [20_000]


@pytest.mark.parametrize(
    ("policy", "status", "advice"),
    [
        ({"judges": {}, "consent": False}, 409, "Judges page"),
        ({"consent": False}, 403, "/t/acme/consent"),
        ({"mode": "off"}, 409, "turn it on"),
        ({"disclosure": {"fields": ["arguments"]}}, 409, "disclosure.fields"),
        ({"budget": {"daily_calls": 0}}, 402, "midnight UTC"),
    ],
)
def test_a_refusal_says_what_to_do_and_sends_nothing(
    with_judge, judge, ask, policy, status, advice
):
    with_judge(**policy)
    response = ask("log", PASSED)
    assert advice in refusal(response, status)
    assert advice in response.json()["detail"]["message"]
    assert response["x-request-id"]
    assert judge.requests == []


@pytest.mark.parametrize(
    ("theirs", "status", "code"),
    [
        (Reply({"detail": {"error_type": "max_tokens_exceeded"}}, 400), 400, "max_tokens_exceeded"),
        (Reply({"detail": "Too many options."}, 400), 400, "invalid"),
        (Reply({"error": "Wrong key."}, 401), 502, "error"),
        (Reply({"answers": {"passed": {"noul": 1.7}}}), 502, "invalid_answer"),
    ],
)
def test_a_judges_failure_is_passed_on(with_judge, judge, ask, theirs, status, code):
    with_judge()
    judge.script = [theirs]
    assert ok(ask("log", PASSED), status)["error"]["code"] == code


def test_a_hung_judge_is_a_timeout(with_judge, judge, ask):
    with_judge(deadline_ms=200)
    judge.hang()
    assert "deadline" in refusal(ask("log", PASSED), 504)


@pytest.mark.parametrize(
    ("state", "questions", "cause"),
    [
        (None, PASSED, "state: This should be text"),
        ("log", {}, "questions"),
        ("log", {"q": {"type": "bool", "instructions": "?"}}, "questions.q.type"),
        ("log", {"q": {"type": "noul"}}, "needs instructions"),
        ("log", {"q": {"type": "noul", "criteria": {"yes": "?"}}}, '"true" and "false"'),
        ("log", {"q": {"type": "choice", "criteria": ["a"]}}, "1 to 255 options"),
        ("log", {"q": {"type": "score", "criteria": ["a", None]}}, "Describe each"),
        ("log", {"q": {"type": "score", "criteria": ["a"] * 11}}, "1 to 10 levels"),
        ("log", {"q": {"type": "noul", "instructions": "?" * 300_000}}, "256 KiB"),
    ],
)
def test_a_malformed_request_names_its_cause(with_judge, judge, ask, state, questions, cause):
    with_judge()
    assert cause in refusal(ask(state, questions))
    assert judge.requests == []


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_compressed_bodies(with_judge, lead, encoding, pack):
    with_judge()

    def send(body):
        return lead.agent.post("/v1/systemone", body, Content_Encoding=encoding)

    plain = json.dumps({"model": "m", "state": "log", "questions": PASSED}).encode()
    ok(send(pack(plain.ljust(8 * 2**20))))
    assert "8 MiB" in refusal(send(pack(plain.ljust(8 * 2**20 + 1))), 413)
    for broken in (plain, pack(plain)[:-3], pack(plain) + b"more"):
        assert encoding in refusal(send(broken))


def test_models_and_a_bad_key(with_judge, lead):
    with_judge()
    [model] = ok(lead.agent.get("/v1/models"))["models"]
    assert (model["name"], set(model)) == ("jev-latest", {"name", "description", "release_date"})
    assert "revoked" in ok(Api("wrong").get("/v1/models"), 401)["detail"]["message"]
