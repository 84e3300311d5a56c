"""Parsed JSON, and the ways the engine walks it."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

JsonObject: TypeAlias = dict[str, Any]


def strings_in(value: Any) -> Iterator[str]:
    """Every string value, at every depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from strings_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of the value with `change` applied to every string value."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return value
