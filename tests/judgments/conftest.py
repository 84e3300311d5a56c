import pytest


@pytest.fixture
def with_judge(lead, judge):
    """Publishes an enforced policy whose primary judge is `judge`, and consents to it."""
    lead.add_judge(judge.url, api_key="the-judges-own-key")

    def publish(*, consent=True, **policy):
        lead.publish(**{"mode": "enforce", "judges": {"primary": "jev"}, **policy})
        if consent:
            lead.consent()

    return publish
