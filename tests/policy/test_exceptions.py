from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.support.cast import ok, refusal


def make_exception(lead, call):
    return lead.api.post(f"calls/{call['id']}/exception", {"days": 2})


@pytest.mark.parametrize(
    ("command", "near_miss"),
    [
        ("git push --force origin main", "git push --force origin master"),
        ("rm -rf /srv/cache/*", "rm -rf /srv/cache/../data"),
        ("cd /srv/a && rm -rf data", "cd /srv/b && rm -rf data"),
        ("docker compose down -v", "docker compose down -v; rm -rf ~"),
    ],
)
def test_an_exception_clears_that_call_alone_and_expires(lead, command, near_miss):
    ok(make_exception(lead, lead.bash(command)), 201)
    assert (lead.bash(command)["verdict"], lead.bash(near_miss)["verdict"]) == ("clear", "flagged")
    with time_machine.travel(timezone.now() + timedelta(days=3)):
        assert lead.bash(command)["verdict"] == "flagged"


def test_an_exception_for_a_file_follows_the_home_folder_and_renews_itself(lead):
    call = lead.call("write", {"path": "/home/dev/.zshrc"})
    for _ in range(2):
        ok(make_exception(lead, call), 201)
    [rule] = ok(lead.api.get("policy"))["policy"]["rules"]
    assert (rule["tools"], rule["path"]) == (["write"], "~/.zshrc")
    assert lead.call("write", {"path": "/home/dev/.bashrc"})["verdict"] == "flagged"


@pytest.mark.parametrize(
    ("command", "why_not"),
    [
        ("ls", "Only a flagged call"),
        ("make deploy", 'The rule "no" outranks'),
        ("TOKEN=abc123def git reset --hard", "held a secret"),
        ("git reset --hard $REF", "known only when it runs"),
        ("echo x > ~/.bashrc", "where its output goes"),
    ],
)
def test_an_exception_that_would_not_work_is_refused(lead, command, why_not):
    lead.publish(rules=[{"id": "no", "action": "deny", "reason": "No.", "command": "make *"}])
    assert why_not in refusal(make_exception(lead, lead.bash(command)))
