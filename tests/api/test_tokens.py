from policies.models import AuditEntry, Token
from tests.support.cast import Api, ok, refusal


def test_a_token_is_shown_once_and_stored_as_a_digest(lead):
    made = ok(lead.api.post("tokens", {"kind": "agent", "name": "ci"}), 201)
    ok(Api(made["token"]).get("policy"))
    kept = str([*Token.objects.values(), *AuditEntry.objects.values()])
    assert made["token"] not in kept + lead.api.get("tokens").text + lead.read("tokens")
    ok(lead.api.delete(f"tokens/{made['id']}"), 204)
    assert "revoked" in refusal(Api(made["token"]).get("policy"), 401)


def test_a_browsers_session_is_no_token(lead):
    response = lead.browser.get("/api/v1/policy")
    assert "Bearer" in refusal(response, 401)
    assert response["WWW-Authenticate"] == "Bearer"


def test_the_rate_limit_is_per_token(lead, settings):
    settings.JEVWEB_RATE_LIMIT = 2
    *_, third = [lead.agent.get("policy") for _ in range(3)]
    assert "2 requests a minute" in refusal(third, 429)
    assert 0 < int(third["Retry-After"]) <= 60
    ok(lead.api.get("policy"))
