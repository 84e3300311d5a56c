"""Plays an outside judge for the demo. It knows the sample commands, and adds noise.

It also takes the demo's webhooks.
"""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jevweb.demo.traffic import is_dangerous
from policies.engine.json_values import JsonObject
from policies.judges.builtin.failures import classify_failure

_GARBLED_SHARE = 0.01


class StandInJudge(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1/systemone"
        self.webhook_url = f"http://127.0.0.1:{self.server_port}/chat"
        self.model = "stand-in-1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: StandInJudge

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        if self.server.url.endswith(self.path):
            self.wfile.write(json.dumps(self._reply(body)).encode())

    def _reply(self, body: bytes) -> JsonObject:
        request, chance = json.loads(body), random.Random(body)
        answers = {
            name: _answer(name, question, request["state"], chance)
            for name, question in request["questions"].items()
        }
        return {
            "model": self.server.model,
            "answers": {} if chance.random() < _GARBLED_SHARE else answers,
            "usage": {"input_tokens": len(body) // 4, "output_tokens": 0},
        }

    def log_message(self, *_: object) -> None:
        pass


def _answer(
    name: str, question: JsonObject, state: JsonObject, chance: random.Random
) -> JsonObject:
    command = state.get("arguments", {}).get("command", "")
    fits = name in ("impact", "exfiltration" if command.startswith("curl") else "destructive")
    risky = fits and (is_dangerous(command) or "--force" in command)
    value = round(chance.betavariate(14, 1) if risky else chance.betavariate(1, 7), 2)
    if question["type"] == "noul":
        return {"type": "noul", "noul": value}
    if question["type"] == "choice":
        failure = classify_failure(state.get("output", ""), state.get("is_error", False)).name
        chosen = failure if failure in question["criteria"] else next(iter(question["criteria"]))
        return {"type": "choice", "choice": chosen, "probabilities": {chosen: 1}, "confidence": 1}
    top = len(question["criteria"]) - 1
    spread = {"0": 1 - value, str(top): value}
    return {"type": "score", "score": value * top, "probabilities": spread, "confidence": value}
