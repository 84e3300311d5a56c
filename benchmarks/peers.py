"""The servers that jevweb is compared with, as install_peers.sh installs them."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.load import Target, command
from benchmarks.site import free_port, running

_INSTALLED = Path(__file__).parents[1] / ".hosts"
_KEY = "sk-only-for-this-benchmark-on-loopback"


def agent_control(stack: ExitStack, database_url: str, home: Path) -> Target:
    """With one regular expression as its rule."""
    programs, port = _INSTALLED / "agent-control" / "bin", free_port()
    settings = {
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "DB_URL": database_url.replace("postgres://", "postgresql+psycopg://"),
        "API_KEY_ENABLED": "true",
        "API_KEYS": _KEY,
        "ADMIN_API_KEYS": _KEY,
        "SESSION_SECRET": _KEY,
    }
    env = {f"AGENT_CONTROL_{name}": value for name, value in settings.items()}
    env |= {"OTEL_SDK_DISABLED": "true", "HOME": str(home)}
    subprocess.run([programs / "agent-control-migrate"], env=env, check=True, capture_output=True)
    url, headers = f"http://127.0.0.1:{port}", {"X-API-Key": _KEY}
    stack.enter_context(
        running([programs / "agent-control-server"], env, f"{url}/health", quiet=True)
    )
    api, agent = (
        httpx.Client(base_url=f"{url}/api/v1", headers=headers, trust_env=False),
        "benchmark-agent",
    )
    api.post("agents/initAgent", json={"agent": {"agent_name": agent}}).raise_for_status()
    rule = {
        "execution": "server",
        "scope": {"step_types": ["tool"], "stages": ["pre"]},
        "condition": {
            "selector": {"path": "input"},
            "evaluator": {"name": "regex", "config": {"pattern": "push.*--force"}},
        },
        "action": {"decision": "deny"},
    }
    control = api.put("controls", json={"name": "no-force", "data": rule}).raise_for_status().json()
    api.post(f"agents/{agent}/controls/{control['control_id']}").raise_for_status()

    def step(number: int) -> object:
        call = {"type": "tool", "name": "bash", "input": {"command": command(number)}}
        return {"agent_name": agent, "stage": "pre", "step": call}

    if api.post("evaluation", json=step(0)).json()["is_safe"]:
        raise SystemExit("Agent Control's rule did not match.")
    return Target(f"{url}/api/v1/evaluation", headers, step)


def litellm(stack: ExitStack, upstream: str, home: Path) -> Target:
    model = {"model": "openai/m", "api_base": f"{upstream}/v1", "api_key": _KEY}
    config = {
        "model_list": [{"model_name": "m", "litellm_params": model}],
        "general_settings": {"master_key": _KEY},
    }
    (home / "litellm.yaml").write_text(json.dumps(config))
    local = (
        "MODEL_COST_MAP",
        "ANTHROPIC_BETA_HEADERS",
        "AUTOROUTER_PRESETS",
        "BLOG_POSTS",
        "POLICY_TEMPLATES",
    )
    env = {f"LITELLM_LOCAL_{name}": "True" for name in local}
    env |= {"LITELLM_TELEMETRY_DISABLED": "true", "HOME": str(home), "PATH": "/usr/bin:/bin"}
    port = free_port()
    options = (
        "--config",
        str(home / "litellm.yaml"),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--num_workers",
        "1",
    )
    url, program = f"http://127.0.0.1:{port}", _INSTALLED / "litellm" / "bin" / "litellm"
    stack.enter_context(running([program, *options], env, f"{url}/health/liveliness", quiet=True))
    return Target(f"{url}/v1/chat/completions", {"Authorization": f"Bearer {_KEY}"}, chat_request)


def chat_request(number: int) -> object:
    return {"model": "m", "messages": [{"role": "user", "content": command(number)}]}
