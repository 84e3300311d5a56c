"""Backslash escapes and brace expansion."""

import re

from policies.engine.shell.limits import Budget

# Input never holds lone surrogates, so they can mark the braces and commas that were unquoted.
_OPEN, _COMMA, _CLOSE = "\ud800", "\ud801", "\ud802"
_MARK = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNMARK = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_INNERMOST = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*+){_CLOSE}")

_UNQUOTED_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = re.compile(r'\\([$`"\\])')
_C_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|([0-7]{1,3})|(.))", re.DOTALL
)
_C_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


def read_unquoted(text: str) -> str:
    """Removes backslashes, and marks the braces for `expand_braces`."""
    text = text.translate(_MARK)
    if "\\" not in text:
        return text
    return _UNQUOTED_ESCAPE.sub(lambda escape: escape[1].translate(_UNMARK), text)


def read_double_quoted(text: str) -> str:
    return _QUOTED_ESCAPE.sub(r"\1", text) if "\\" in text else text


def read_c_escapes(text: str) -> str:
    return _C_ESCAPE.sub(_c_character, text)


def unmarked(text: str) -> str:
    return text if text.isascii() else text.translate(_UNMARK)


def expand_braces(text: str, budget: Budget) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`. Ranges stay as they are written."""
    if _COMMA not in text:
        return [unmarked(text)]
    finished: dict[str, None] = {}
    waiting = [text]
    while waiting:
        text = waiting.pop()
        group = _INNERMOST.search(text)
        if group is None:
            finished[unmarked(text)] = None
            continue
        choices = group[1].split(_COMMA) if _COMMA in group[1] else [f"{{{group[1]}}}"]
        budget.spend(words=len(choices), characters=len(choices) * (len(text) - len(group[1])))
        waiting += (text[: group.start()] + c + text[group.end() :] for c in reversed(choices))
    return list(finished)


def _c_character(escape: re.Match[str]) -> str:
    if escape[5] is not None:
        return _C_LETTERS.get(escape[5], escape[0])
    code = int(escape[4], 8) if escape[4] else int(escape[1] or escape[2] or escape[3], 16)
    if code == 0:
        return "\n"  # NUL separates items, as in `printf '%s\0' | xargs -0`.
    return chr(code) if code < 0xD800 else "\ufffd"
