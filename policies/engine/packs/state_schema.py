"""A pack's JSON Schema for its state. It fetches nothing, and its patterns take linear time."""

from collections.abc import Iterator
from typing import Any

import re2
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from policies.engine.errors import InvalidInputError
from policies.engine.json_values import JsonObject, compact
from policies.engine.patterns import regex_problem
from policies.engine.redaction import redact_text
from policies.engine.validation import dotted

_QUOTED_CHARS = 200


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not re2.search(pattern, value):
        yield ValidationError("no match")


_Validator: Any = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def check_schema(schema: JsonObject) -> JsonObject:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"Not a JSON Schema: {error.message[:_QUOTED_CHARS]}.") from None
    for key, value in _pairs(schema):
        if key in ("$ref", "$dynamicRef") and isinstance(value, str) and not value.startswith("#"):
            raise ValueError("A reference must start with #.")
        if key == "patternProperties":
            raise ValueError("patternProperties is not supported. Use propertyNames.")
        if key == "pattern" and isinstance(value, str) and (problem := regex_problem(value)):
            raise ValueError(f"Not a regular expression that RE2 accepts ({problem}).")
    return schema


def check_state(schema: JsonObject, state: Any) -> None:
    try:
        # With $schema in it, the library would go back to its own validator for a $ref.
        error = next(
            _Validator(_without_dialect(schema), registry=Registry()).iter_errors(state), None
        )
    except (Unresolvable, RecursionError):
        raise InvalidInputError(
            {"pack": "Its state_schema has a reference that leads nowhere."}
        ) from None
    if error is None:
        return
    # The library's other messages quote the value.
    problem = f"It must meet {error.validator}: {compact(error.validator_value)}"
    if error.validator in ("required", "additionalProperties"):
        problem = error.message
    raise InvalidInputError(
        {dotted(("state", *error.path)): f"{redact_text(problem)[:_QUOTED_CHARS]}."}
    )


def _pairs(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _pairs(item)


def _without_dialect(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_dialect(item) for key, item in value.items() if key != "$schema"}
    return list(map(_without_dialect, value)) if isinstance(value, list) else value
