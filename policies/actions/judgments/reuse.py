"""Not asking a judge the same thing twice: the cache, and requests that are under way."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from policies.judges.replies import Answered, Failed
from policies.models import Judgment, prepared

SharedResult = Future[Answered | Failed | None]

_NEWEST_ANSWERED = prepared.Select(
    Judgment.objects.filter(
        cache_key=prepared.text("key"), finished_at__gt=prepared.moment("since"), cached=False
    )
    .exclude(answers=None)
    .only("answers", "model")
    .order_by("-finished_at")[:1]
)

_lock = threading.Lock()
_under_way: dict[str, SharedResult] = {}


def cached_judgment(cache_key: str, seconds: int) -> Judgment | None:
    """Only a judge's own answers count, so that reuse never extends their life."""
    if not seconds:
        return None
    since = timezone.now() - timedelta(seconds=seconds)
    return _NEWEST_ANSWERED.first(key=cache_key, since=since)


@contextmanager
def shared_request(cache_key: str) -> Iterator[tuple[SharedResult, bool]]:
    """The result of this request in this process, and whether it is ours to produce."""
    ours = SharedResult()
    with _lock:
        result = _under_way.setdefault(cache_key, ours)
    try:
        yield result, result is ours
    finally:
        if result is ours:
            with _lock:
                del _under_way[cache_key]
            if not ours.done():
                ours.set_result(None)
