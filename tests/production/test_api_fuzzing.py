import subprocess
import sys
from pathlib import Path

import pytest

# They would revoke the token that is in use, or call an address that the fuzzer made up.
LEFT_OUT = r"/(tokens|members)/\{|/test$"


@pytest.mark.parametrize("scaled_out", [False, True], ids=["sqlite", "postgresql"])
def test_schemathesis_finds_no_error_and_no_mismatch(new_cluster, scaled_out, tmp_path):
    cluster = new_cluster(scaled_out)
    cluster.web(cluster.port)
    team = cluster.new_team()
    team.bash("rm -rf ~")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{cluster.url}/api/v1/schema"),
        *("--header", f"Authorization: Bearer {team.api_token}", "--exclude-path-regex", LEFT_OUT),
        *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
        *(
            "--phases",
            "fuzzing",
            "--max-examples",
            "15",
            "--seed",
            "1",
            "--generation-database",
            "none",
        ),
        *("--suppress-health-check", "all", "--no-color"),
    ]
    run = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-6000:]
