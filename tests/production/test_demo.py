import re
import subprocess
import sys

import httpx

from tests.production.conftest import answers
from tests.support.site import free_port
from tests.support.waiting import eventually

SHOWN = {
    "": "sample data",
    "/calls": "git push --force",
    "/approvals": "git push --force",
    "/questions": "/questions/",
    "/evaluations": "reviewed calls",
    "/devices": "laptop-1",
    "/webhooks": "webhook.test",
}


def test_the_demo_fills_the_pages_and_leaves_real_data_alone(tmp_path):
    port, log = free_port(), tmp_path / "log"
    command = [sys.executable, "-m", "jevweb", "demo", "--days", "4", "--port", str(port)]
    env = {"HOME": str(tmp_path), "JEVWEB_DATA_DIR": str(tmp_path / "real")}
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output, subprocess.Popen(command, env=env, stdout=output) as demo:
        try:
            eventually(lambda: demo.poll() is not None or answers(f"{url}/readyz"), 120)
            with httpx.Client(trust_env=False, follow_redirects=True) as browser:
                browser.get(re.search(r"http\S+/sign-in/\S+", log.read_text())[0])
                for page, text in SHOWN.items():
                    shown = browser.get(f"{url}/t/payments-sample{page}").raise_for_status().text
                    assert text in shown.lower(), page
        finally:
            demo.terminate()
    assert not (tmp_path / "real").exists()
