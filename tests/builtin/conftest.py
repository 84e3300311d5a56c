import pytest

from policies.engine.shell import parse_call
from policies.engine.tool_calls import normalise
from policies.judges.builtin import judge_call

THRESHOLDS = {"destructive": 0.9, "exfiltration": 0.7, "beyond_scope": 0.85, "impact": 2.5}


@pytest.fixture(scope="session")
def findings():
    def judge(arguments, tool="bash", cwd="/home/ann/shop"):
        arguments = {"command": arguments} if isinstance(arguments, str) else arguments
        call = normalise(tool, arguments, cwd=cwd)
        return judge_call(call, parse_call(call) if call.tool == "bash" else None)

    return judge


@pytest.fixture(scope="session")
def flags(findings):
    """The findings that reach a default threshold."""
    return lambda *call, **where: [
        found for found in findings(*call, **where) if found.value >= THRESHOLDS[found.question]
    ]
