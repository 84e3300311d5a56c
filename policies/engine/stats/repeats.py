"""How likely the queue was to reach an item, which depends on how often its call was repeated."""

from collections import Counter

_STEPS = 50


def chances_of_a_label(sizes: Counter[int], labelled: int) -> dict[int, float]:
    """For each number of repeats, given how many items have that number and how many got a label.

    The queue goes through calls in random order. Once it has passed a share f of them, it has met
    an item of m calls with probability 1 - (1 - f)^m. This finds the f that explains `labelled`.
    """
    low, high = 0.0, 1.0
    for _ in range(_STEPS):
        passed = (low + high) / 2
        expected = sum(items * (1 - (1 - passed) ** size) for size, items in sizes.items())
        low, high = (passed, high) if expected < labelled else (low, passed)
    return {size: 1 - (1 - high) ** size for size in sizes}
