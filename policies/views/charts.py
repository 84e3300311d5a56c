"""Geometry for the charts that templates draw as SVG, in percent, so that they follow the page.

Unlike a charting library's images they are inline, so each part is a link and takes the theme.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from policies.engine.stats.rates import Rate

_MOST_LABELS = 7
_GAP = 0.2


class Segment(NamedTuple):
    # Also its CSS class, so never a user's text.
    name: str
    size: int
    link: str = ""


class Column(NamedTuple):
    label: str
    segments: list[Segment]


class Box(NamedTuple):
    column: Column
    segment: Segment
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class ColumnChart:
    title: str
    axis: str
    columns: list[Column]
    # A vertical line, as a share of the width.
    mark: float | None = None

    @cached_property
    def top(self) -> int:
        tallest = max(sum(segment.size for segment in column.segments) for column in self.columns)
        return _round_up(tallest)

    @property
    def ticks(self) -> list[tuple[int, int]]:
        return [(0, self.top), (50, self.top // 2), (100, 0)]

    def boxes(self) -> Iterator[Box]:
        slot = 100 / len(self.columns)
        for position, column in enumerate(self.columns):
            y = 100.0
            for segment in column.segments:
                height = 100 * segment.size / self.top
                y -= height
                if segment.size:
                    x = (position + _GAP / 2) * slot
                    yield Box(column, segment, x, y, slot * (1 - _GAP), height)

    def labels(self) -> list[tuple[float, str]]:
        return _some_labels([column.label for column in self.columns])


class Series(NamedTuple):
    # Its CSS class comes from this too.
    name: str
    rates: list[Rate]


class Dot(NamedTuple):
    series: str
    label: str
    rate: Rate
    x: float
    y: float
    y_low: float
    y_high: float


@dataclass(frozen=True)
class RateChart:
    """Rates as dots, each with its interval as a line."""

    title: str
    axis: str
    positions: list[str]
    series: list[Series]
    mark: float | None = None
    # The top of the scale, above which nothing is drawn. None for shares, which run to 100%.
    highest: float | None = None

    @cached_property
    def top(self) -> int:
        return 1 if self.highest is None else _round_up(math.ceil(self.highest))

    @property
    def ticks(self) -> list[tuple[int, str]]:
        names = (
            ("100%", "50%", "0") if self.top == 1 else (f"{self.top:,}", f"{self.top // 2:,}", "0")
        )
        return list(zip((0, 50, 100), names, strict=True))

    def dots(self) -> Iterator[Dot]:
        def y(value: float) -> float:
            return max(0, 100 - 100 * value / self.top)

        for number, series in enumerate(self.series):
            offset = 0.5 + 0.3 * (number - (len(self.series) - 1) / 2)
            for position, rate in enumerate(series.rates):
                if rate.value is not None and rate.value <= self.top:
                    x, label = (
                        100 * (position + offset) / len(series.rates),
                        self.positions[position],
                    )
                    yield Dot(series.name, label, rate, x, y(rate.value), y(rate.low), y(rate.high))

    def labels(self) -> list[tuple[float, str]]:
        return _some_labels(self.positions)

    def rows(self) -> list[tuple[str, list[Rate]]]:
        return [
            (label, [series.rates[position] for series in self.series])
            for position, label in enumerate(self.positions)
        ]


def _round_up(tallest: int) -> int:
    """To a round, even number."""
    unit = max(2, 10 ** (len(str(tallest)) - 1) // (5 if tallest >= 100 else 1))
    return int(max(1, math.ceil(tallest / unit)) * unit)


def _some_labels(labels: list[str]) -> list[tuple[float, str]]:
    every = math.ceil(len(labels) / _MOST_LABELS)
    return [
        (100 * (n + 0.5) / len(labels), labels[n]) for n in range(every // 2, len(labels), every)
    ]
