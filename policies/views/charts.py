"""Geometry for the charts that templates draw as SVG, in percent, so that they follow the page.

Unlike a charting library's images they are inline, so each part is a link and takes the theme.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
        """A round, even number at or above the tallest column."""
        tallest = max(sum(segment.size for segment in column.segments) for column in self.columns)
        unit = max(2, 10 ** (len(str(tallest)) - 1) // (5 if tallest >= 100 else 1))
        return int(max(1, math.ceil(tallest / unit)) * unit)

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
        count = len(self.columns)
        every = math.ceil(count / _MOST_LABELS)
        return [
            (100 * (n + 0.5) / count, self.columns[n].label)
            for n in range(every // 2, count, every)
        ]
