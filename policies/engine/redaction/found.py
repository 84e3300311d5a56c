from typing import NamedTuple

# How sure it is that a secret is a real one. All are removed; the policy says which are leaks.
CERTAIN = 0.99
LIKELY = 0.95
POSSIBLE = 0.6


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    strength: float
