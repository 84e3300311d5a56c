"""Paging by cursor. A deep page costs what the first does, and ties are exact."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet

from policies.engine.errors import InvalidInputError
from policies.models.transactions import release_connection

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 200
_BATCH_SIZE = 500

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    next_cursor: str | None


def page_size(given: str | None) -> int:
    if not given:
        return DEFAULT_PAGE_SIZE
    if not (given.isdecimal() and len(given) < 4 and 0 < int(given) <= MAX_PAGE_SIZE):
        raise InvalidInputError({"limit": f"Give a number from 1 to {MAX_PAGE_SIZE}."})
    return int(given)


def page_of(
    rows: QuerySet[Row],
    *,
    by: str,
    cursor: str | None,
    size: int = DEFAULT_PAGE_SIZE,
    oldest_first: bool = False,
) -> Page[Row]:
    signer = signing.Signer(salt=f"jevweb.cursor.{rows.model.__name__}.{by}.{oldest_first}")
    past, sign = ("gt", "") if oldest_first else ("lt", "-")
    if cursor:
        try:
            position, last_id = signer.unsign_object(cursor)
        except signing.BadSignature:
            raise InvalidInputError({"cursor": "Use the cursor from the page before."}) from None
        rows = rows.filter(
            Q(**{f"{by}__{past}": position}) | Q(**{f"pk__{past}": last_id}),
            **{f"{by}__{past}e": position},
        )
    found = list(rows.order_by(sign + by, sign + "pk")[: size + 1])
    if len(found) <= size:
        return Page(found, None)
    last = found[size - 1]
    return Page(found[:size], signer.sign_object([str(getattr(last, by)), str(last.pk)]))


def batches_of(rows: QuerySet[Row], *, by: str) -> Iterator[list[Row]]:
    """All of them, oldest first. No cursor or connection is held while a slow reader catches up."""
    cursor = None
    while True:
        page = page_of(rows, by=by, cursor=cursor, size=_BATCH_SIZE, oldest_first=True)
        release_connection()
        yield page.rows
        if (cursor := page.next_cursor) is None:
            return
