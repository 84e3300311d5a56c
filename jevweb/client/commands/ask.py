"""`jevweb ask`: put typed questions to the team's judge, or to a person."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from uuid import UUID

from jevweb.client import asking, evidence
from jevweb.client.connection import connected_server
from jevweb.client.errors import ClientError
from jevweb.client.json_objects import BrokenJsonError, JsonObject, parse_json
from jevweb.client.terminal import complain

_JUDGE_SECONDS = 120
_STATUSES = {"decided": 0, "abstain": 0, "pending": 3, "waiting": 3}
_EXAMPLE = """\
example:
  pytest 2>&1 | jevweb ask '{"intent": "verify", "claims": {"green": "All tests passed."}}'

The intents are verify, classify, decide, rate, locate and rank. The exit status is 0 with an
answer, even an unsure one, 3 while it is still open, and 1 otherwise."""


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if bool(options.id) == bool(options.questions):
        parser.error("give either the questions or --id")
    server = connected_server()
    answer = (
        asking.fetch(server, str(options.id))
        if options.id
        else asking.submit(server, _request(options), str(Path.cwd()))
    )
    if answer["status"] == "waiting":
        complain(f"A person can answer at {answer['url']}")
        if options.wait:
            complain(f"Waiting for them for up to {options.timeout:g} s.")
    seconds = _JUDGE_SECONDS if answer["status"] == "pending" else 0
    answer = asking.wait_for(server, answer, options.timeout if options.wait else seconds)
    sys.stdout.write(json.dumps(answer, indent=2) + "\n")
    if answer["status"] in asking.OPEN:
        complain(f"There is no answer yet. Ask again with --id {answer['id']} --wait")
    return _STATUSES.get(answer["status"], 1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "jevweb ask",
        description="Ask about evidence from named files or, with none, from standard input.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("questions", nargs="?", metavar="JSON", help="intents, questions or a pack")
    parser.add_argument("--file", action="append", help="in this repository; repeatable")
    parser.add_argument("--person", action="store_true", help="leave it for a person, and return")
    parser.add_argument("--wait", action="store_true", help="leave it for a person, and wait")
    parser.add_argument(
        "--timeout", type=float, default=600, metavar="SECONDS", help="default: 600"
    )
    parser.add_argument("--id", type=UUID, help="fetch the answer to an earlier question")
    return parser


def _request(options: argparse.Namespace) -> JsonObject:
    try:
        request = asking.request_from(parse_json(options.questions.encode(errors="replace")))
    except BrokenJsonError as error:
        raise ClientError(f"The questions cannot be read: {error}.") from None
    if options.file and "state" in request:
        raise ClientError('Give the evidence as "state" or with --file, not both.')
    if options.file:
        request["state"] = evidence.read_files(options.file)
    elif "state" not in request:
        request["state"] = (
            "" if sys.stdin.isatty() else evidence.read_text(sys.stdin.buffer, "The input")
        )
    if not request["state"]:
        complain("There is no evidence, so the answer can rest only on the questions.")
    return request | ({"decide_by": "person"} if options.person or options.wait else {})
