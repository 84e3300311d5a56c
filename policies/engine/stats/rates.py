"""A rate with its interval, and rates that are made from others."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from policies.engine.stats.binomial import exact_bounds

_REPEATS_THAT_BLUR = 3


class Observed(NamedTuple):
    # How many calls it stands for, and how many of those are drawn repeats of it.
    weight: float
    hit: bool
    repeats: int = 1


@dataclass(frozen=True)
class Rate:
    # None when nothing was observed to estimate it from.
    value: float | None
    low: float
    high: float
    n: int


def counted_rate(hits: float, trials: float) -> Rate:
    return Rate(hits / trials if trials else None, *exact_bounds(hits, trials), round(trials))


def weighted_rate(sample: Sequence[Observed]) -> Rate:
    if not sample:
        return counted_rate(0, 0)
    share = sum(each.weight for each in sample if each.hit) / sum(each.weight for each in sample)
    trials = effective_size(sample)
    return Rate(share, *exact_bounds(share * trials, trials), len(sample))


def effective_size(sample: Sequence[Observed]) -> float:
    """Kish's: uneven weights hold less evidence than as many even ones.

    A much repeated call is nearly sure to be labelled. Where it agrees with most labels it adds
    little doubt, and its whole weight would drown all the others.
    """
    usual = 2 * sum(each.hit for each in sample) > len(sample)
    weights = [
        each.weight * min(1, _REPEATS_THAT_BLUR / each.repeats)
        if each.hit == usual
        else each.weight
        for each in sample
    ]
    return sum(weights) ** 2 / sum(weight**2 for weight in weights) if weights else 0.0


def pooled(groups: Sequence[tuple[float, Rate]]) -> Rate:
    """The rate over groups of known size, each of which was sampled in its own way."""
    sizes = [size for size, _ in groups]
    if not sum(sizes):
        return counted_rate(0, 0)

    def mean(*values: float) -> float:
        return sum(size * value for size, value in zip(sizes, values, strict=True)) / sum(sizes)

    rates = [rate for _, rate in groups]
    return combine(mean, *rates, n=sum(rate.n for rate in rates))


def combine(formula: Callable[..., float], *rates: Rate, n: int) -> Rate:
    """The interval runs from the lowest to the highest result that the rates' bounds allow."""
    # An unknown rate leaves the result unknown, unless it makes no difference to it.
    values = _results(formula, [(0, 1) if r.value is None else (r.value,) for r in rates])
    unknown = sum(rate.value is None for rate in rates)
    known = len(values) == 2**unknown and max(values) - min(values) < 1e-12
    reachable = values + _results(formula, [(rate.low, rate.high) for rate in rates])
    return Rate(values[0] if known else None, min(reachable), max(reachable), n)


def _results(formula: Callable[..., float], options: Sequence[Sequence[float]]) -> list[float]:
    results = []
    for arguments in product(*options):
        with suppress(ZeroDivisionError):
            results.append(formula(*arguments))
    return results
