"""Vendors' key formats, found by Kingfisher. It only scans: nothing is checked online."""

from collections.abc import Iterator
from functools import cache

from kingfisher_sdk import Scanner

from policies.engine.redaction.found import CERTAIN, LIKELY, POSSIBLE, Secret

_SHORTEST_KEY = 16
_STRENGTHS = {"high": CERTAIN, "medium": LIKELY}
# Example passwords in URLs are everywhere, and `named_values` tells them apart.
_LEFT_TO_US = "generic-credential-uri"


@cache
def _scanner() -> Scanner:
    # With no detection policy, a "gitleaks:allow" comment in the text switches nothing off.
    return Scanner()


def warm_up() -> None:
    """Compiling the rules takes seconds the first time on a machine, and 0.4 s after that."""
    _scanner()


def vendor_keys(text: str) -> Iterator[Secret]:
    if len(text) < _SHORTEST_KEY:
        return
    for finding in _scanner().scan(text):
        name = finding.rule_id.rpartition(".")[2].rpartition("/")[2]
        if finding.visible and name != _LEFT_TO_US:
            place = finding.location
            strength = _STRENGTHS.get(finding.confidence, POSSIBLE)
            kind = name.replace("-", " ")
            yield Secret(place["start_offset"], place["end_offset"], kind, strength)
