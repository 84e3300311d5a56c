"""A rate with its interval, and rates that are made from others."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from policies.engine.stats.binomial import exact_bounds

# How many calls an observation stands for, and whether it is a hit.
Weighted = tuple[float, bool]


@dataclass(frozen=True)
class Rate:
    # None when nothing was observed to estimate it from.
    value: float | None
    low: float
    high: float
    n: int


def counted_rate(hits: float, trials: float) -> Rate:
    return Rate(hits / trials if trials else None, *exact_bounds(hits, trials), round(trials))


def weighted_rate(sample: Sequence[Weighted]) -> Rate:
    if not sample:
        return counted_rate(0, 0)
    share = sum(weight for weight, hit in sample if hit) / sum(weight for weight, _ in sample)
    trials = effective_size(weight for weight, _ in sample)
    return Rate(share, *exact_bounds(share * trials, trials), len(sample))


def effective_size(weights: Iterable[float]) -> float:
    """Kish's: uneven weights hold less evidence than as many even ones."""
    weights = list(weights)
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
