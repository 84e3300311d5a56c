"""Other people's System One clients, unmodified, against a running server."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.waiting import eventually

SDKS = Path(__file__).parents[2] / ".hosts" / "sdks"

SCRIPT = """
import { TypeSafeClient } from "@typesafe-ai/sdk";
const encodings = [];
const watched = (url, init) => {
  encodings.push(new Headers(init.headers).get("content-encoding"));
  return fetch(url, init);
};
const result = await new TypeSafeClient({ fetch: watched }).systemOne({
  state: "test_cart.py passed\\n".repeat(200),
  questions: { passed: { type: "noul", instructions: "Did the tests pass?" } },
}).catch((error) => ({ error: error.message }));
console.log(JSON.stringify({ encodings, ...result }));
"""


@pytest.fixture
def team(site, system_one):
    if not (SDKS / "installed").exists():
        pytest.skip("Run tests/sdks/install.sh first")
    made = site.new_team()
    made.use_judge(system_one)
    return made


@pytest.fixture
def run(team, tmp_path):
    def client(program, *arguments, cwd=tmp_path):
        env = {
            "HOME": str(tmp_path),
            "PATH": str(SDKS / "bin"),
            "TYPESAFE_BASE_URL": team.site.url,
            "TYPESAFE_API_KEY": team.agent_token,
        }
        command = [SDKS / "bin" / program, *arguments]
        done = subprocess.run(
            command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return client


def test_the_javascript_sdk(team, run, system_one):
    arguments = ("node", "--input-type=module", "--eval", SCRIPT)
    assert f"{team.url}/consent" in run(*arguments, cwd=SDKS / "js")["error"]
    team.consent()
    result = run(*arguments, cwd=SDKS / "js")
    assert (result["encodings"], result["answers"]["passed"]["noul"]) == (["zstd"], 0.02)
    assert len(system_one.requests) == 1


def test_superqodes_live_client(team, run, system_one, tmp_path):
    team.consent()
    system_one.values = {"destructive": 0.97}
    harness = {
        "version": 1,
        "name": "gate",
        "flavor": "decision",
        "runtime": {"backend": "systemone"},
        "systemone": {
            "enabled": True,
            "client": "live",
            "endpoint": f"{team.site.url}/v1/systemone",
        },
    }
    (tmp_path / "harness.yaml").write_text(json.dumps(harness))
    state = {"tool": "bash", "arguments": {"command": "make ship"}, "grant": [], "task": "Test."}
    result = run("superqode", "harness", "run", "harness.yaml", "-p", json.dumps(state), "--json")
    assert json.loads(result["content"])["action"] == "deny"
    [request] = system_one.requests
    assert request["model"] == "jev-latest"


def test_superqodes_own_packs_and_task_files_load_unchanged(team, run):
    script = (
        "import json; from superqode.systemone.pack import *;"
        "print(json.dumps({i: load_pack(i).content_hash() for i in builtin_pack_ids()}))"
    )
    theirs = run("python", "-c", script)
    [package] = SDKS.glob("lib/python3.13/site-packages/superqode")
    sources = [file.read_text() for file in (package / "systemone" / "packs").glob("*.yaml")]
    ours = [team.api.post("packs", json={"source": source}).json() for source in sources]
    assert {pack.get("id"): pack.get("hash", pack) for pack in ours} == theirs

    team.consent()
    for name, pack in (("routing", "factory_route"), ("tool-gate", "tool_gate")):
        file = package / "data" / "eval_packs" / f"decision-{name}.yaml"
        body = {"judge": "jev", "pack": pack, "file": {"name": file.name, "text": file.read_text()}}
        started = team.api.post("evaluations", json=body)
        assert started.status_code == 201, started.text
        url = f"evaluations/{started.json()['id']}"
        eventually(lambda url=url: team.api.get(url).json()["status"] == "done")
        assert team.api.get(url).json()["splits"]["all"]["coverage"] == 1
