"""No engine is needed: the file is resolved by docker-compose, and its commands run here."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.production.conftest import answers
from tests.support.site import Site, free_port
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]


def resolved(**env):
    program = ROOT / ".hosts" / "compose" / "bin" / "docker-compose"
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def test_there_is_no_default_secret():
    assert "POSTGRES_PASSWORD" in resolved().stderr


def test_its_commands_and_health_checks_make_a_working_service(postgres, system_one, tmp_path):
    services = json.loads(resolved(POSTGRES_PASSWORD="made-up").stdout)["services"]
    site, redis_port = Site(tmp_path), str(free_port())
    # All that differs is where things listen.
    here = {
        "0.0.0.0": "127.0.0.1",
        "8000": str(site.port),
        "6379": redis_port,
        "5432": str(postgres.port),
        "//redis:": "//127.0.0.1:",
    }

    def moved(text):
        for old, new in here.items():
            text = text.replace(old, new)
        return text

    site.env |= {name: moved(value) for name, value in services["web"]["environment"].items()}
    site.env["DATABASE_URL"] = postgres.new_database()
    site.env["PATH"] = f"{Path(sys.executable).parent}:{site.env['PATH']}"
    site.log.touch()
    try:
        for name in ("redis", "web", "worker"):
            only_loopback = ["--bind", "127.0.0.1"] * (name == "redis")
            site._running.append(
                site._spawn(*map(moved, services[name]["command"]), *only_loopback)
            )
        eventually(lambda: answers(f"{site.url}/readyz"), 90)
        for service in services.values():
            check = list(map(moved, service["healthcheck"]["test"][1:]))
            eventually(
                lambda check=check: (
                    not subprocess.run(check, env=site.env, capture_output=True).returncode
                )
            )
        team = site.new_team()
        team.use_judge(system_one, mode="enforce", deadline_ms=20_000)
        team.consent()
        assert team.bash("ls")["verdict"] == "clear"
    finally:
        site.close()
