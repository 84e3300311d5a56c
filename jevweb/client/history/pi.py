from __future__ import annotations

from jevweb.client.events import Call
from jevweb.client.history.base import History, RunSoFar
from jevweb.client.json_objects import JsonObject


class PiHistory(History):
    host = "pi"
    files = "sessions/**/*.jsonl"
    line_types = frozenset((
        "session", "session_info", "message", "model_change", "thinking_level_change",
        "compaction", "branch_summary", "custom", "custom_message", "label",
    ))  # fmt: skip

    def read_line(self, row: JsonObject, run: RunSoFar) -> list[Call]:
        if row["type"] == "session":
            run.id = row["id"]
            run.move_to(row.get("cwd"))
        elif row["type"] == "message" and row["message"]["role"] == "user":
            run.note_request(row["message"]["content"])
        elif row["type"] == "message" and row["message"]["role"] == "assistant":
            uses = [block for block in row["message"]["content"] if block["type"] == "toolCall"]
            return [run.call(use["name"], use["arguments"], use["id"]) for use in uses]
        return []
