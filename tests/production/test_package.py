"""The package, installed as users install it, and run away from the checkout."""

import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.support.site import Site

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.fixture(params=["wheel", "git"])
def installed_python(request, tmp_path):
    source, python = tmp_path / "source", tmp_path / "venv" / "bin" / "python"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "data", "__pycache__"))
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip = (python, "-m", "pip", "--quiet", "--disable-pip-version-check")
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        [package] = tmp_path.glob("jevweb-*.whl")
    else:
        git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com")
        for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "All")):
            run(*git, *step)
        package = f"git+{source.as_uri()}"
    run(*pip, "install", "--no-compile", "-c", ROOT / "requirements.txt", package)
    shutil.rmtree(source)
    return python


def test_it_serves_pages_and_the_client_and_decides(installed_python, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(Site(tmp_path)) as site, httpx.Client(base_url=site.url, trust_env=False) as web:
        site.program = [installed_python.with_name("jevweb")]
        team = site.start().new_team()
        assert team.bash("git push --force origin main")["verdict"] == "flagged"

        page = web.get(team.login_url, follow_redirects=True).raise_for_status().text
        assets = re.findall(r'(?:href|src)="(/static/[^"#]+)', page + web.get("/api/v1/docs").text)
        assert {"css", "js"} <= {asset.rpartition(".")[2] for asset in assets}
        assert {web.get(asset).status_code for asset in assets} == {200}

        (tmp_path / "jevweb.pyz").write_bytes(web.get("/jevweb.pyz").content)
        connect = ("connect", site.url, "--token", team.agent_token, "--host", "pi")
        for command in (connect, ("doctor",)):
            laptop = {"HOME": str(tmp_path / "home"), "PATH": ""}
            run(installed_python, "-I", "-S", "jevweb.pyz", *command, env=laptop)
