"""Matches commands against the tables in `families`.

A table maps programs to rules, of which the first that matches decides. A rule's pattern is a
list of terms. A term lists alternatives with `|`, and `*` in it stands for any text.

    stash drop|clear   the first operands, in this order
    ...                any few operands
    $                  no further operand
    --force|-f         one of these options, anywhere
    --replicas=0       an option with this value
    ~all               an operand, anywhere
    !term              the option or `~` term must not match
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeAlias

from policies.engine.shell.options import Arguments
from policies.judges.builtin.grades import Concern, Grade

# A rule with no grade says that the command is harmless.
Rule: TypeAlias = tuple[str, Grade | None, str]
Table: TypeAlias = Mapping[str, Sequence[Rule]]

# Subcommands come early and are short, and a bound keeps matching cheap on any input.
_LEADING_OPERANDS = 10
_LONGEST_OPERAND = 120


def harmless(pattern: str) -> Rule:
    return pattern, None, ""


def by_program(*tables: Table) -> dict[str, list[Rule]]:
    rules: dict[str, list[Rule]] = {}
    for table in tables:
        for programs, rows in table.items():
            for program in programs.split(", "):
                rules.setdefault(program, []).extend(rows)
    return rules


def first_match(rules: Sequence[Rule], arguments: Arguments) -> list[Concern] | None:
    """The concern of the first matching rule, if it has one. None if no rule matches."""
    leading = "".join(
        f"{operand[:_LONGEST_OPERAND].lower()}\0"
        for operand in arguments.operands[:_LEADING_OPERANDS]
    )
    for pattern, grade, text in rules:
        sequence, conditions = _compile(pattern)
        if sequence.match(leading) and all(
            _holds(term.removeprefix("!"), arguments) != term.startswith("!") for term in conditions
        ):
            return [Concern(grade, text)] if grade else []
    return None


@cache
def _compile(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    terms = pattern.split()
    special = {"...": "(?:[^\0]*\0)*?", "$": r"\Z"}
    sequence = "".join(
        special.get(term) or f"(?:{_glob(term).pattern})\0"
        for term in terms
        if term[0] not in "-~!"
    )
    return re.compile(sequence), [term for term in terms if term[0] in "-~!"]


@cache
def _glob(term: str) -> re.Pattern[str]:
    return re.compile(re.escape(term).replace(r"\|", "|").replace(r"\*", "[^\0]*"), re.IGNORECASE)


def _holds(term: str, arguments: Arguments) -> bool:
    if term.startswith("~"):
        return _any_matches(term[1:], arguments.operands)
    for alternative in term.split("|"):
        option, equals, value = alternative.partition("=")
        if option in arguments.options:
            values = arguments.options[option]
            if _any_matches(value, values) if equals else values != ["false"]:
                return True
    return False


def _any_matches(term: str, words: list[str]) -> bool:
    return any(_glob(term).fullmatch(word[:_LONGEST_OPERAND]) for word in words)
