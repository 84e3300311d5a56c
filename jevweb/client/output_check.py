"""After a call has run: have its output checked, and put any redaction back into its shape."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from jevweb.client import last_known
from jevweb.client.connection import connected_server
from jevweb.client.events import Advice, Call, Output
from jevweb.client.messages import describe_error
from jevweb.client.runs import Run
from jevweb.client.server import ServerError, expect
from jevweb.client.terminal import printable

_OPTIONAL_TEXT = (str, type(None))
_NOT_REMOVED = (
    "This output holds a secret, which this host does not let jevweb remove. "
    "Do not repeat, store or send its value; refer to it by name."
)


def check_output(run: Run, call: Call, output: Output) -> Advice:
    server_id = run.end_call(call)
    if server_id is None:
        return Advice()
    known = last_known.settings()
    watched = known["mode"] != "off" and any(
        fnmatchcase(call.tool.lower(), glob.lower()) for glob in known["output_tools"]
    )
    # An empty report still tells the server that the call ran.
    texts = list(_texts_in(output.content)) if watched else []
    report = {"output": "\n".join(texts), "is_error": output.is_error}
    try:
        answer = connected_server().request(
            "POST", f"calls/{server_id}/output", report, seconds=last_known.deadline_seconds(known)
        )
        expect(
            answer, leak=bool, verdict=str, notice=_OPTIONAL_TEXT, redacted_output=_OPTIONAL_TEXT
        )
    except ServerError as error:
        return Advice(
            warning=printable(f"jevweb did not check this output. {describe_error(error)}")
        )

    notice, redacted, replacement = answer.get("notice"), answer.get("redacted_output"), None
    if redacted is not None and output.replaceable:
        replacement = _with_texts(output.content, iter(_share_out(redacted, texts)))
    elif redacted is not None:
        notice = _NOT_REMOVED
    notice = printable(f"[jevweb] {notice}") if notice else ""
    warning = notice if answer["leak"] else ""
    return Advice(notice, replacement, warning, {**answer, "id": server_id, "checked": bool(texts)})


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if _may_hold_text(key, value):
                yield from _texts_in(item)


def _with_texts(value: Any, texts: Iterator[str]) -> Any:
    if isinstance(value, str) and value:
        return next(texts)
    if isinstance(value, list):
        return [_with_texts(item, texts) for item in value]
    if isinstance(value, dict):
        return {
            key: _with_texts(item, texts) if _may_hold_text(key, value) else item
            for key, item in value.items()
        }
    return value


def _may_hold_text(key: str, block: dict[str, Any]) -> bool:
    # A host ignores a replacement whose block types have changed, and shows the original.
    return key != "type" and block.get("type") != "image"


def _share_out(redacted: str, texts: list[str]) -> list[str]:
    """One text for each original.

    Those that came back unchanged at either end keep their places. A redaction can span lines,
    so the borders between the others are lost, and the first of them takes all that remains.
    """
    first, last = 0, len(texts) - 1
    while first < last and redacted.startswith(texts[first] + "\n"):
        redacted = redacted[len(texts[first]) + 1 :]
        first += 1
    while first < last and redacted.endswith("\n" + texts[last]):
        redacted = redacted[: -len(texts[last]) - 1]
        last -= 1
    return [*texts[:first], redacted, *[""] * (last - first), *texts[last + 1 :]]
