import os

import pytest

from tests.client.laptop import Laptop
from tests.hosts.agents import AGENTS
from tests.hosts.scripted_model import ScriptedModel


def pytest_configure(config):
    config.addinivalue_line("markers", "hosts(*names): the hosts to run a test with; default all")


def pytest_generate_tests(metafunc):
    if "host_name" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("hosts")
        metafunc.parametrize("host_name", marker.args if marker else list(AGENTS))


def pytest_collection_modifyitems(config, items):
    """JEVWEB_TEST_HOSTS=pi,codex deselects the others. A skip would look like a broken install."""
    chosen = set(os.environ.get("JEVWEB_TEST_HOSTS", "").replace(",", " ").split() or AGENTS)
    if unknown := chosen - set(AGENTS):
        raise pytest.UsageError(f"JEVWEB_TEST_HOSTS: {sorted(unknown)} not in {list(AGENTS)}")
    others = [
        item
        for item in items
        if "host_name" in item.fixturenames and item.callspec.params["host_name"] not in chosen
    ]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted
        scripted.shutdown()


@pytest.fixture(scope="session")
def host_cache(tmp_path_factory):
    """Copilot unpacks itself here, which is too slow to repeat for each test."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def agent(host_name, model, host_cache, tmp_path):
    return AGENTS[host_name](Laptop(tmp_path), model, host_cache)


@pytest.fixture
def connect(agent):
    """Publishes a policy for a new team on a site, and connects the agent to it."""

    def connect_agent(site, **policy):
        team = site.new_team()
        team.publish(**policy)
        agent.laptop.connect(site.url, team.agent_token, agent.name)
        return team

    return connect_agent
