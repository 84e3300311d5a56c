import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.cast import ok

THEIRS = {
    "endpoint": "https://judge.example/v1/systemone",
    "apiKey": "their-own-key",
    "timeoutMs": 60_000,
    "gate": {
        "mode": "enforce",
        "tools": ["bash"],
        "blockOn": {"beyondScope": 0.8, "impact": "high"},
        "colour": "red",
    },
    "output": {"enabled": False},
}


def test_the_policy_comes_in_the_extensions_format(lead, member):
    gate = {"tools": ["bash", "e*", "mcp__*", "fetch"], "thresholds": {"beyond_scope": 0.6}}
    lead.publish(mode="enforce", enforce_for=[lead.email], gate=gate, output={"tools": []})
    settings = ok(lead.agent.get("policy/pi-jev.json"))
    assert settings["endpoint"] == "http://testserver/v1/systemone"
    assert settings["gate"]["tools"] == ["bash", "edit", "fetch"]
    assert settings["gate"]["blockOn"]["beyondScope"] == 0.6
    assert (settings["gate"]["mode"], settings["output"]["enabled"]) == ("enforce", False)
    assert ok(member.agent.get("policy/pi-jev.json"))["gate"]["mode"] == "shadow"
    assert lead.agent.secret not in str(settings)


def test_a_file_becomes_a_draft_with_a_list_of_what_was_ignored(lead):
    rule = {"id": "r", "action": "deny", "reason": "No.", "command": "make ship"}
    lead.publish(rules=[rule])
    draft = ok(lead.api.post("policy/pi-jev.json", THEIRS))
    policy = draft["policy"]
    assert (policy["mode"], policy["rules"], policy["output"]["tools"]) == ("enforce", [rule], [])
    assert policy["gate"]["thresholds"]["beyond_scope"] == 0.8
    ignored = {"endpoint", "apiKey", "timeoutMs", "gate.blockOn.impact", "gate.colour"}
    assert set(draft["ignored"]) == ignored
    assert "20000" in draft["ignored"]["timeoutMs"]
    assert "their-own-key" not in str(draft)
    assert ok(lead.api.get("policy"))["version"] == draft["version"] == 2


def upload(lead, content):
    return lead.submit("import-policy", file=SimpleUploadedFile("pi-jev.json", content))


def test_an_uploaded_file_goes_to_review_without_its_key(lead):
    page = upload(lead, json.dumps(THEIRS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    assert "gate.thresholds.beyond_scope" in page.text
    assert "Keys are never imported" in page.text
    assert "their-own-key" not in page.text
    assert ok(lead.api.get("policy"))["version"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b'{"gate": {,}}', "line 1, column 11"), (b"[]", "JSON object"), (b" " * 300_000, "256 KiB")],
    ids=["broken", "list", "large"],
)
def test_a_bad_upload_names_the_cause(lead, content, cause):
    page = upload(lead, content)
    assert page.status_code == 400
    assert cause in page.text
