"""Reading JSON from outside, so that whatever is accepted can be judged and stored."""

import json
import math
import re
from typing import Any, NoReturn

from policies.engine.errors import InvalidInputError
from policies.engine.json_values import compact
from policies.engine.limits import MAX_JSON_DEPTH

_MAX_INTEGER_DIGITS = 100
_TOO_DEEP = f"JSON may be nested at most {MAX_JSON_DEPTH} deep."
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(body: bytes) -> Any:
    try:
        text = body.decode("utf-8-sig")
        value = _DECODER.decode(text)
        if text.count("[") + text.count("{") > MAX_JSON_DEPTH:
            _check_depth(value)
        if _SURROGATE_ESCAPE.search(text):
            compact(value).encode()
    except UnicodeDecodeError as error:
        _refuse(f"JSON must be UTF-8, and byte {error.start} is not.")
    except UnicodeEncodeError:
        _refuse("A string holds a lone surrogate (half of a \\uD800-\\uDFFF pair).")
    except json.JSONDecodeError as error:
        _refuse(f"Broken JSON at line {error.lineno}, column {error.colno}: {error.msg}.")
    except RecursionError:
        _refuse(_TOO_DEEP)
    return value


def _refuse(problem: str) -> NoReturn:
    raise InvalidInputError({"": problem}) from None


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
        ]
    _refuse(_TOO_DEEP)


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        _refuse("Numbers must be finite: NaN, Infinity and exponents past 308 are not JSON.")
    return number


def _integer(literal: str) -> int:
    if len(literal.lstrip("-")) > _MAX_INTEGER_DIGITS:
        _refuse(f"An integer may have at most {_MAX_INTEGER_DIGITS} digits.")
    return int(literal)


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, parse_int=_integer)
