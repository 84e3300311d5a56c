"""Refusals that carry enough for any entrance to tell the user what to fix."""

from collections.abc import Mapping


class InvalidInputError(Exception):
    """Input that cannot be accepted. `fields` maps a dotted path to what is wrong there."""

    def __init__(self, fields: Mapping[str, str]) -> None:
        self.fields = dict(fields)
        super().__init__(
            " ".join(f"{path}: {problem}" if path else problem for path, problem in fields.items())
        )


class UnanalysableError(Exception):
    """A call that the rules and the built-in judge cannot read at all. The message says why."""
