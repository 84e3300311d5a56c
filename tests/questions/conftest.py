import pytest

from tests.support.cast import ok


@pytest.fixture
def with_judge(lead, member, judge):
    lead.add_judge(judge.url)

    def publish(**policy):
        lead.publish(**{"mode": "enforce", "judges": {"primary": "jev"}, **policy})
        lead.consent()
        member.consent()

    publish()
    return publish


@pytest.fixture
def decide(member):
    return lambda status=200, **body: ok(
        member.agent.post("decisions", {"state": "x", **body}), status
    )
