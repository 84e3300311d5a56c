"""pi's `jev_ask` tool."""

from __future__ import annotations

import json
from urllib.parse import quote

from jevweb.client import asking
from jevweb.client.connection import connected_server
from jevweb.client.errors import ClientError
from jevweb.client.json_objects import JsonObject

_SHOWN = ("status", "outputs", "answers", "abstained", "unjudged", "note", "precedents", "problem")


def answer_tool(parameters: JsonObject, cwd: str | None) -> JsonObject:
    try:
        server = connected_server()
        if parameters.get("id"):
            answer = asking.fetch(server, quote(parameters["id"], safe=""))
        else:
            given = {key: parameters[key] for key in ("questions", "asks") if parameters.get(key)}
            decide_by = "person" if parameters.get("person") else "judge"
            request = asking.request_from(given) | {
                "state": parameters.get("state", ""),
                "decide_by": decide_by,
            }
            answer = asking.submit(server, request, cwd)
    except ClientError as error:
        return {"text": f"No answer. {error} Do not guess what a judge would have said."}
    text = json.dumps({key: answer[key] for key in _SHOWN if answer.get(key)}, ensure_ascii=False)
    if answer["status"] in asking.OPEN:
        text += (
            f"\nIt is open at {answer['url']} . Call jev_ask with id {answer['id']} for the answer."
        )
    return {"text": text}
