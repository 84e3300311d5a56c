"""These tests start their own PostgreSQL and Redis, so that they can break them."""

import os
import signal
from contextlib import closing

import httpx
import pytest

from benchmarks.services import Postgres, Redis
from tests.support.site import Site, free_port
from tests.support.waiting import eventually


class Cluster(Site):
    """Web and worker processes that are started and killed one by one."""

    def web(self, port=None):
        port = port or free_port()
        process = self._jevweb("serve", "--port", str(port))
        process.url = f"http://127.0.0.1:{port}"
        self._running.append(process)
        eventually(lambda: answers(f"{process.url}/readyz"), 90)
        return process

    def worker(self):
        started = self.log.read_text().count("worker is running")
        self._running.append(self._jevweb("worker"))
        eventually(lambda: self.log.read_text().count("worker is running") > started, 90)
        return self._running[-1]

    def kill(self, process):
        self._running.remove(process)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def verifies(self, team):
        (self.folder / "bundle.zip").write_bytes(team.api.get("audit/bundle").content)
        key = team.api.get("audit/checkpoint").json()["key"]
        return self.run("verify", self.folder / "bundle.zip", "--key", key).returncode == 0


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="module")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with closing(Redis()) as server:
        yield server


@pytest.fixture(scope="module")
def new_cluster(tmp_path_factory, postgres, redis):
    made = []

    def make(scaled_out=True, **settings):
        if scaled_out:
            settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url} | settings
        made.append(Cluster(tmp_path_factory.mktemp("cluster"), **settings))
        return made[-1]

    yield make
    for each in made:
        each.close()
