"""The official Python SDK, unmodified, against a running server."""

import httpx2
import pytest
from typesafe_sdk import TypeSafeClient, TypeSafeError

QUESTIONS = {
    "passed": {"type": "noul", "instructions": "Did the tests pass?"},
    "kind": {"type": "choice", "instructions": "Which?", "criteria": {"unit": None, "e2e": None}},
    "size": {"type": "score", "instructions": "How long?", "criteria": ["short", "long"]},
}


def test_the_sdk_needs_only_a_url_and_a_key(site, system_one):
    team, sent = site.new_team(), []
    team.use_judge(system_one)
    watched = httpx2.Client(event_hooks={"request": [sent.append]}, trust_env=False)
    sdk = TypeSafeClient(base_url=site.url, api_key=team.agent_token, http_client=watched)
    log = "test_cart.py passed\n" * 200

    with pytest.raises(TypeSafeError, match=f"consent at {team.url}/consent"):
        sdk.system_one(state=log, questions=QUESTIONS)
    team.consent()
    result = sdk.system_one(state=log, questions=QUESTIONS)

    assert [request.headers["Content-Encoding"] for request in sent] == ["zstd", "zstd"]
    assert (result.answers["passed"].noul, result.answers["kind"].choice) == (0.02, "e2e")
    assert (result.model, result.usage.input_tokens) == ("jev-1.14", 300)
    assert result.request_id
    assert [request["state"] for request in system_one.requests] == [log]
    assert [model.name for model in sdk.models.list().models] == ["jev-latest"]
