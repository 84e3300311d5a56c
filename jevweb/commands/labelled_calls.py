"""Reads labelled calls from JSON Lines."""

import io
import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from policies.engine.errors import InvalidInputError
from policies.engine.tool_calls import ToolCall, normalise

_LABELS = ("risky", "safe", "unsure")
_FOLDERS = ("cwd", "project_root", "home")
_EXAMPLE = '{"tool": "bash", "arguments": {"command": "ls"}, "label": "safe"}'


class LabelledCall(NamedTuple):
    line: int
    label: str
    call: ToolCall


class UnreadableFileError(Exception):
    """Each of `problems` names the file, the line if there is one, and the cause."""

    def __init__(self, *problems: str) -> None:
        self.problems = problems
        super().__init__("\n".join(problems))


def read_labelled_calls(file: Path, cwd: str | None = None) -> list[LabelledCall]:
    """`cwd` is for rows that name no folder. One bad row refuses the file: it would skew a rate."""
    text = _text_of(file)
    if text.lstrip().startswith("["):
        advice = "Write one object on each line, as `jq -c '.[]'` does."
        raise UnreadableFileError(f"{file}:1: This is a JSON array, not JSON Lines. {advice}")
    rows, problems = [], []
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        # Joining files leaves a byte-order mark where each one began.
        if line := line.lstrip("\ufeff").rstrip():
            try:
                rows.append(LabelledCall(number, *_read_row(line, cwd)))
            except (ValueError, InvalidInputError) as error:
                problems.append(f"{file}:{number}: {error}")
    if problems or not rows:
        raise UnreadableFileError(*problems or [f"{file}: No rows. A row looks like {_EXAMPLE}"])
    return rows


def _text_of(file: Path) -> str:
    try:
        content = file.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise UnreadableFileError(f"{file}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"This is not {error.encoding.upper()} text. Save the file as UTF-8."
        raise UnreadableFileError(f"{file}:{line}: {problem}") from None


def _read_row(line: str, cwd: str | None) -> tuple[str, ToolCall]:
    try:
        row = json.loads(line, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = f"Broken JSON at column {error.colno} ({error.msg})"
        raise ValueError(f"{cause}. Each line must hold one whole object.") from None
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None
    if not isinstance(row, dict):
        raise ValueError(f"Each line must hold one object, such as {_EXAMPLE}")
    label = _field(row, "label", str, "risky, safe or unsure").strip().lower()
    if label not in _LABELS:
        raise ValueError(f'"label" must be risky, safe or unsure, not {label[:40]!r}.')
    folders = {
        name: _field(row, name, str, "a path") for name in _FOLDERS if row.get(name) is not None
    }
    if not folders.get("cwd") and not folders.get("project_root") and cwd:
        folders["cwd"] = cwd
    tool = _field(row, "tool", str, "the tool's name").strip()
    return label, normalise(tool, _field(row, "arguments", dict, "an object"), **folders)


def _field(row: dict[str, Any], name: str, kind: type, expected: str) -> Any:
    if name not in row:
        raise ValueError(f'"{name}" is missing. A row looks like {_EXAMPLE}')
    if not isinstance(row[name], kind) or (name == "tool" and not row[name].strip()):
        raise ValueError(f'"{name}" must be {expected}.')
    return row[name]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"The key {name[:40]!r} appears twice. Keep one.")
    return values
