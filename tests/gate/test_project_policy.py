import pytest

from tests.support.stored import everything_stored

DENY = {"id": "no-make", "action": "deny", "reason": "Use just.", "command": "make *"}


def test_a_repository_can_add_a_rule_and_lower_a_threshold(lead):
    project = {"rules": [DENY], "gate": {"thresholds": {"destructive": 0.2}}}
    denied = lead.bash("make all", project_policy=project)
    assert (denied["would"], denied["notices"]) == ("deny", [])
    assert denied["reasons"][0]["source"] == "project_rule"
    assert lead.bash("git checkout -- a.py", project_policy=project)["verdict"] == "flagged"
    assert lead.detail(denied)["project_policy"]["thresholds"] == {"destructive": 0.2}


@pytest.mark.parametrize(
    ("project", "named"),
    [
        ({"mode": "off"}, "mode"),
        ({"judges": {"primary": "mine"}}, "judges"),
        ({"disclosure": {"argument_chars": 1}}, "disclosure"),
        ({"gate": {"tools": []}}, "gate.tools"),
        ({"gate": {"thresholds": {"destructive": 1, "impact": 3}}}, "thresholds.destructive"),
        ({"rules": [DENY | {"action": "allow", "command": "*"}]}, "rules.0"),
        ({"rules": "none"}, "rules"),
        ([1], "the file"),
    ],
)
def test_anything_else_is_ignored_and_named(lead, project, named):
    lead.publish(mode="enforce")
    call = lead.bash("git push --force origin main", project_policy=project)
    assert call["action"] == "ask"
    assert named in call["notices"][0]


def test_one_broken_rule_does_not_void_the_others(lead):
    call = lead.bash("make all", project_policy={"rules": [{"id": "broken"}, DENY]})
    assert (call["would"], len(call["notices"])) == ("deny", 1)


def test_an_ask_rule_cannot_soften_the_teams_deny(lead):
    lead.publish(mode="enforce", gate={"on_flag": "deny"})
    project = {"rules": [DENY | {"action": "ask", "command": "git *"}]}
    assert lead.bash("git push -f origin main", project_policy=project)["action"] == "deny"
    assert lead.bash("git status", project_policy=project)["action"] == "ask"


def test_without_outside_judges_nothing_is_sent_and_nothing_is_clear(lead, judge):
    lead.add_judge(judge.url)
    lead.publish(mode="enforce", on_unavailable="ask", judges={"primary": "jev"})
    lead.consent()
    call = lead.bash("ls", project_policy={"outside_judges": False})
    lead.output(call, "a b c")
    assert (call["verdict"], call["action"]) == ("unavailable", "ask")
    assert judge.requests == []


def test_a_rule_that_redaction_breaks_is_still_only_shown(lead):
    secret_id = "ghp_" + "Zq8Lk2Vw9Xr4Tn7Bm1Hc5Jd3Fs6Gy0PaE2uK"
    rule = {"id": secret_id, "action": "ask", "reason": "No.", "pattern": "db://(a:s3cretpw)@x|ls"}
    call = lead.bash("ls", project_policy={"rules": [rule]})
    assert lead.detail(call)["verdict"] == "flagged"
    assert "outranks any exception" in lead.read("call", call["id"])
    assert lead.api.get("stats/agreement").status_code == 200
    assert secret_id not in everything_stored()
