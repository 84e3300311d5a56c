import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import httpx

from jevweb.client import VERSION
from jevweb.client.hosts import NAMES
from tests.client.answers import bash
from tests.client.laptop import calls_of


def oldest_python():
    """Python 3.9 where there is one. The syntax is checked against 3.9 in any case."""
    for python in (*Path.home().glob(".pyenv/versions/3.9*/bin/python"), shutil.which("python3.9")):
        if python and not subprocess.run([python, "-V"], capture_output=True).returncode:
            return str(python)
    return sys.executable


def test_the_downloaded_file_is_all_that_a_laptop_needs(laptop, team, connect):
    download = httpx.get(f"{team.site.url}/jevweb.pyz", trust_env=False)
    laptop.client.write_bytes(download.content)
    laptop.python = oldest_python()

    connect(*NAMES, mode="enforce")
    laptop.client.unlink()
    laptop.client = laptop.own / "client"
    assert laptop.jevweb("doctor").returncode == 0
    assert laptop.hook("claude-code", laptop.payload("claude-code.UserPromptSubmit")) == {}
    assert laptop.hook("claude-code", bash(laptop, "ls")) == {}
    assert laptop.hook("claude-code", laptop.payload("claude-code.PostToolUse.Bash")) == {}
    assert laptop.jevweb("disconnect").returncode == 0

    assert calls_of(team)[-1]["outcome"] == "ran"


def test_it_is_python_3_9_and_the_standard_library(laptop):
    with zipfile.ZipFile(laptop.client) as archive:
        sources = [archive.read(name) for name in archive.namelist() if name.endswith(".py")]
    nodes = [node for each in sources for node in ast.walk(ast.parse(each, feature_version=(3, 9)))]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}

    foreign = {name for name in imported if not name.startswith("jevweb.client")}
    assert {name.partition(".")[0] for name in foreign} <= sys.stdlib_module_names


def test_the_jevweb_command_runs_the_same_client_without_django(laptop, team):
    script = "import sys; sys.modules['django'] = None; from jevweb.cli import main; main()"
    for arguments in (
        ["connect", team.site.url, "--token", team.agent_token, "--host", "gemini"],
        ["doctor"],
    ):
        result = subprocess.run(
            [sys.executable, "-c", script, *arguments], env=laptop.env, capture_output=True
        )
        assert result.returncode == 0, result.stderr

    assert [call["host"] for call in calls_of(team)] == ["gemini"]


def test_the_client_has_the_projects_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())

    assert project["project"]["version"] == VERSION
