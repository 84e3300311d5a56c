import pytest

from tests.judgments.conftest import with_judge  # noqa: F401


@pytest.fixture
def ask(lead):
    def send(state, questions, **headers):
        body = {"model": "openjev", "state": state, "questions": questions}
        return lead.agent.post("/v1/systemone", body, **headers)

    return send
