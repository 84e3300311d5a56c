"""Sorting sampled calls into the groups that a comparison is made from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from policies.engine.stats.comparison import Comparison, Group, compare
from policies.reports.review.opinions import Opinions
from policies.reports.review.sample import Sample

Cells = defaultdict[str, list[UUID]]


@dataclass(frozen=True)
class Pair:
    """The second judge takes the reviewers' place: "risky" is a call that it flags."""

    first: str
    second: str
    comparison: Comparison


class _Observed(NamedTuple):
    opinions: Opinions
    weight: float
    risky: bool


def cell_name(table: str, flagged: bool, risky: bool) -> str:
    return f"{table}.{'flagged' if flagged else 'clear'}_{'risky' if risky else 'safe'}"


def against_labels(
    judge: str | None,
    sample: Sample,
    opinions: Mapping[UUID, Opinions],
    census: Sequence[Opinions],
    cells: Cells | None = None,
) -> Comparison:
    observed = [_Observed(opinions[e.call_id], e.weight, e.risky) for e in sample.labelled]
    if cells is not None:
        _fill(cells, "labels", judge, observed)
    return compare(list(_groups(judge, sample.sizes, observed, census)))


def against_judge(
    first: str, second: str, sizes: Mapping[str, int], census: Sequence[Opinions], cells: Cells
) -> Pair:
    observed = [
        _Observed(each, 1 / each.call.review_probability, flags)
        for each in census
        if (flags := each.flags(second)) is not None
    ]
    _fill(cells, f"judges.{first}.{second}", first, observed)
    return Pair(first, second, compare(list(_groups(first, sizes, observed, census))))


def _groups(
    judge: str | None,
    sizes: Mapping[str, int],
    observed: Sequence[_Observed],
    census: Sequence[Opinions],
) -> Iterator[Group]:
    """Calls were sampled by verdict. Each verdict's calls are split by what this judge said."""
    for verdict, size in sizes.items():
        ours = [each for each in observed if each.opinions.call.verdict == verdict]
        seen = {each.call.pk: each for each in census if each.call.verdict == verdict}
        seen |= {each.opinions.call.pk: each.opinions for each in ours}
        if not seen:
            yield Group(verdict == "flagged", size, [])
        for flagged in (True, False) if seen else ():
            share = _weight(e for e in seen.values() if e.flags(judge) is flagged) / _weight(
                seen.values()
            )
            answers = [(e.weight, e.risky) for e in ours if e.opinions.flags(judge) is flagged]
            if share:
                yield Group(flagged, size * share, answers)


def _weight(calls: Iterable[Opinions]) -> float:
    return sum(1 / each.call.review_probability for each in calls)


def _fill(cells: Cells, table: str, judge: str | None, observed: Iterable[_Observed]) -> None:
    for each in observed:
        if (flagged := each.opinions.flags(judge)) is not None:
            cells[cell_name(table, flagged, each.risky)].append(each.opinions.call.pk)
