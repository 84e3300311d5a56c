import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from policies.models import AuditEntry, Call
from tests.support.cast import ok, refusal


def commands(person, query=""):
    return [
        call["arguments"]["command"] for call in ok(person.api.get(f"calls?{query}"))["results"]
    ]


def test_the_same_token_ids_and_content_are_the_same_call(lead, member):
    first = lead.bash("ls", run_id="r", call_id="c")
    lead.publish(mode="enforce")
    assert lead.bash("ls", run_id="r", call_id="c") == first
    others = [
        lead.bash("rm -rf ~", run_id="r", call_id="c"),
        lead.bash("ls", run_id="r2", call_id="c"),
        lead.bash("ls", run_id="r"),
        lead.bash("ls", run_id="r"),
        member.bash("ls", run_id="r", call_id="c"),
    ]
    assert len({call["id"] for call in [first, *others]}) == Call.objects.count() == 6


def test_an_outcome_is_stored_and_audited_once(lead):
    call = lead.bash("ls")
    for _ in range(2):
        ok(lead.agent.post(f"calls/{call['id']}/outcome", {"outcome": "not_run"}))
    assert lead.detail(call)["outcome"] == "not_run"
    assert AuditEntry.objects.filter(event="call.outcome").count() == 1
    assert "outcome" in refusal(lead.agent.post(f"calls/{call['id']}/outcome", {"outcome": "yes"}))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ['echo "100%"', "rm -rf ~", "old"]),
        ("verdict=flagged", ["rm -rf ~"]),
        ("action=ask", []),
        ("host=pi&tool=bash", ["rm -rf ~"]),
        ("member=Member@acme.example", ['echo "100%"']),
        ("origin=import", ["old"]),
        ("since=2020-01-01&until=2020-01-01", ["old"]),
        ("since=2020-01-01T14:00:00+01:00", ['echo "100%"', "rm -rf ~"]),
        ("q=RM -", ["rm -rf ~"]),
        ("q=%25%22", ['echo "100%"']),
        ("q=user_request", []),
    ],
)
def test_filters(lead, member, query, expected):
    lead.bash("old", origin="import", occurred_at="2020-01-01T12:00:00Z")
    lead.bash("rm -rf ~", host="pi")
    member.bash('echo "100%"')
    assert commands(lead, query) == expected


def test_paging_loses_nothing_when_times_are_equal(lead):
    for number in range(7):
        lead.bash(f"echo {number}", origin="import", occurred_at="2020-01-01T12:00:00Z")
    seen, following = [], "calls?limit=3"
    while following:
        page = ok(lead.api.get(following))
        seen += [call["arguments"]["command"] for call in page["results"]]
        following = page["next"]
    assert sorted(seen) == [f"echo {number}" for number in range(7)]


def test_a_member_lists_only_their_own_and_an_agent_only_its_own(lead, member):
    lead.bash("theirs")
    member.bash("mine")
    ok(member.api.post("calls", {"tool": "bash", "arguments": {"command": "by script"}}))
    assert commands(member) == ["by script", "mine"]
    assert len(ok(member.agent.get("calls"))["results"]) == 1
    assert len(ok(lead.agent.get("calls"))["results"]) == 1


def test_lists_cost_the_same_queries_for_one_row_and_fifty(lead, member):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            lead.api.get("calls")
            lead.read("calls")
        return len(captured)

    member.bash("rm -rf ~")
    queries()
    for_one = queries()
    for _ in range(49):
        member.bash("rm -rf ~")
    assert queries() == for_one
